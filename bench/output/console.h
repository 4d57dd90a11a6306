#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/run.h"

namespace clgauge {

// Writes a run for people as it goes on: each problem's rows once all of them are in, in the planned order.
class Console {
 public:
  explicit Console(const Run& run) : run_(&run) {}

  // The device, the driver and the host.
  std::string Opening() const;

  // The lines of the problems that have been completed since the last call.
  std::string Advance() { return Lines(false); }

  // The same at the end, with the problems that will stay incomplete.
  std::string Rest() { return Lines(true); }

  // The ceilings, the largest lessons, and how many rows ended how. The findings stand in place of the
  // lessons where there are none, or only one family's; `with_findings` asks for them in any case.
  std::string Closing(bool with_findings) const;

 private:
  std::string Lines(bool at_end);
  std::string ProblemLines(std::size_t begin, std::size_t end);
  std::string Heading(std::size_t first_row);
  std::string Line(const Reading& reading, const std::string& rank) const;
  std::string Columns(const std::vector<std::string>& cells) const;

  const Run* run_;
  std::size_t next_ = 0;  // the first row not yet written
  std::string family_;
  std::size_t variant_width_ = 0;
  std::size_t point_width_ = 0;  // zero where the terminal has no room, and a point stands above its rows
};

// Several devices' runs in one table: each variant's rate and share of its ceiling, at its largest size.
std::string SideBySide(const std::vector<Run>& runs);

}  // namespace clgauge

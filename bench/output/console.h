#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "results/document.h"

namespace clgauge::results {

// A row this far above its ceiling casts doubt on the row or on the ceiling.
inline constexpr double kSuspectFraction = 1.25;

// Writes a run for people as it goes on: each problem's rows once all of them are in, in the plan's order.
class Console {
 public:
  explicit Console(Document plan);  // see Message::Kind::kPlan

  // The device, the driver and the host.
  std::string Opening() const;

  // The lines that `so_far` completes. With `at_end`, also those of problems that will stay incomplete.
  std::string Advance(const Document& so_far, bool at_end = false);

  // All of a run at once, however far this console has come.
  std::string Whole(const Document& document) const;

  // The ceilings, the findings, and how many rows ended how.
  static std::string Closing(const Document& document);

 private:
  std::string Heading(const std::string& family);
  std::string Line(const Row& row) const;
  std::string Columns(const std::vector<std::string>& cells) const;

  Document plan_;
  std::size_t next_ = 0;  // the first planned row not yet written
  std::string family_;
  std::size_t variant_width_ = 0;
  std::size_t point_width_ = 0;
};

// Several devices' runs in one table: each variant's rate and share of its ceiling, at its largest size.
std::string SideBySide(const std::vector<Document>& runs);

}  // namespace clgauge::results

#pragma once

#include <string>
#include <vector>

#include "execute/prepared_case.h"
#include "model/selection.h"
#include "support/files.h"

// Times what a process pays only once. Drivers start up and read their cache settings once, so each sample
// takes a new process, with a driver cache of its own: the user's is neither filled nor any help.
namespace clgauge {

// The parent's side.
class ColdStarts {
 public:
  // `command` starts a process that calls SendFirstUse() for the row.
  ColdStarts(std::vector<std::string> command, Origin origin);

  // One verified sample. Throws Unsupported or Error, with the child's message.
  Timing Run();

  // What the last sample's checks returned.
  const results::Fields& verdict() const { return verdict_; }

 private:
  results::Row RunChild() const;

  std::vector<std::string> command_;
  Origin origin_;
  ScratchDirectory kept_driver_cache_;
  bool has_run_ = false;
  results::Fields verdict_;
};

// The child's side: measures the case once, and sends the result as a message.
void SendFirstUse(DeviceContext& context, const PlannedRow& planned);

// "build" becomes "build_seconds".
std::string PhaseKey(std::string_view phase);

}  // namespace clgauge

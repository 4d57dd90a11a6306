#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "execute/device_context.h"
#include "model/case.h"
#include "results/document.h"

namespace clgauge {

// A problem with its inputs filled. The variants at a point share one.
class Instance {
 public:
  explicit Instance(const Problem& problem);

  const Arrays& inputs() const { return inputs_; }
  const std::vector<Check>& checks();  // made at the first call

 private:
  Oracle oracle_;
  Arrays inputs_;
  std::optional<std::vector<Check>> checks_;
};

// Seconds, by the names in results::row_key::kPhases.
using Phases = std::map<std::string, double>;

// One iteration.
struct Timing {
  double wall_seconds = 0;
  std::optional<double> device_seconds;  // as the events say, true or not; only where all steps are launches
  double cpu_seconds = 0;                // of all of this process's threads
  Phases phases;                         // for the scopes that move data
};

// A case made ready in this process: built, allocated, filled and bound. Any member may throw Unsupported,
// opencl::BuildFailure or cl::Error.
class PreparedCase {
 public:
  PreparedCase(DeviceContext& context, const Case& described, Instance& instance);
  ~PreparedCase();

  // Restores in-out buffers, then runs and times the steps.
  Timing Run();

  // Checks the canaries and the outputs of the last run, and throws WrongResult. Returns `verified` and what
  // the checks measured.
  results::Fields Verify();

  // Makes the next Verify() fail unless a run has written the outputs again.
  void Poison();

  // A buffer's contents as they are now. The next Read() or Verify() may overwrite them.
  HostArray Read(std::string_view buffer);

  // What getting ready took: the phases "build" and "allocation".
  const Phases& preparation() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clgauge

#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "execute/device_context.h"
#include "execute/poison.h"
#include "execute/timing.h"
#include "model/case.h"

namespace clgauge {

// A problem with its inputs filled. The variants at a point share one, and through it their checks and their
// buffers on the device.
class Instance {
 public:
  explicit Instance(const Problem& problem);
  ~Instance();

  const Arrays& inputs() const;

 private:
  friend class PreparedCase;
  struct State;
  std::unique_ptr<State> state_;
};

// A case made ready in this process: built, allocated, filled, poisoned and bound. Any member may throw what
// Attempt() takes.
class PreparedCase {
 public:
  PreparedCase(DeviceContext& context, const Case& described, Instance& instance);
  ~PreparedCase();

  // Restores what the steps update in place, calls `before_timer` if there is one, then times the steps.
  Timing Run(const std::function<void()>& before_timer = {});

  // The same, with a wait after each step.
  std::vector<StepTiming> RunOneByOne();

  // Checks the canaries, that the inputs are as they were, and the outputs of the last run. Throws
  // WrongResult.
  Verdict Verify();

  // Makes the next Verify() fail unless a run has written the outputs again.
  void Poison(std::uint32_t pattern = kPoisons[0]);

  // A buffer's contents as they are now. The next Read() or Verify() may overwrite them.
  HostArray Read(std::string_view buffer);

  // What getting ready took: the build and the allocation.
  const PhaseSeconds& preparation() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clgauge

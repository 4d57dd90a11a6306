#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "execute/memory.h"
#include "execute/prepared_case.h"
#include "model/case.h"

namespace clgauge {

using Memories = std::map<std::string, std::unique_ptr<Memory>, std::less<>>;

// A method's steps with their kernels made and arguments set, so that running them does nothing else.
class BoundSteps {
 public:
  // `program` is null for a method without launches, and `queue` for one on the host.
  BoundSteps(const Method& method, const Memories& memories, const cl::Program& program,
             const cl::CommandQueue& queue);

  // Runs them all, and waits for the end.
  Timing Run() const;

 private:
  // Enqueues or does one step. A launch gives its event, if asked.
  using Action = std::function<void(cl::Event* event)>;

  // Neighbouring steps that are all timed, or all not.
  struct Stretch {
    bool timed = true;
    std::vector<Action> actions;
  };

  void RunStretch(const Stretch& stretch, Timing& timing) const;

  cl::CommandQueue queue_;
  bool reads_events_ = false;
  std::vector<Stretch> stretches_;
};

}  // namespace clgauge

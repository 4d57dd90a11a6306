#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "execute/memory.h"
#include "execute/timing.h"
#include "model/case.h"

namespace clgauge {

// What a method's steps are bound to.
struct Bindings {
  cl::CommandQueue queue;                       // null for a method on the host
  std::map<std::string, cl::Program> programs;  // by Launch::program
  std::vector<Memories> uses;                   // the memories of each use in a batch
  Arrays inputs;
};

// A method's steps with their kernels made and arguments set, so that running them does nothing else.
class BoundSteps {
 public:
  BoundSteps(const Method& method, const Bindings& bindings);

  // Runs them all, and waits for the end. The times are those of one use.
  Timing Run() const;

  // Runs them all, waiting after each.
  std::vector<StepTiming> RunOneByOne() const;

  struct Step {
    std::function<void(cl::Event* event)> start;  // enqueues or does it; a command gives its event, if asked
    // After a step that ends a loop: how many steps to go back. Empty for the others.
    std::function<std::size_t()> steps_back;
    std::string kernel;
    bool timed = true;
    bool has_event = false;
  };

 private:
  std::size_t Next(std::size_t index) const;
  std::size_t RunStretch(std::size_t index, Timing& timing) const;
  void Finish() const;

  cl::CommandQueue queue_;
  std::vector<Step> steps_;
  bool reads_events_ = false;
  double uses_ = 1;
};

}  // namespace clgauge

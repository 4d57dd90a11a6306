#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "description/description.h"
#include "description/evaluator.h"

namespace clgauge {

// The buffer that each of a description's names stands for, which swaps change.
using BufferNames = std::map<std::string, std::string>;

BufferNames OwnNames(const Description& description);

// One step: an entry's action in one pass of its loops, or else the test that ends a loop with `while`.
struct Pass {
  const RunEntry& run;
  const Description& description;
  const BufferNames& names;
  bool timed = true;
  std::size_t steps_back = 0;  // above zero for such a test

  const std::string& Buffer(const Setting& name) const {
    return names.at(description.BufferNamed(name).name);
  }
};

inline constexpr std::size_t kMostPasses = 100'000;

// Visits each step in order, with its loops' counters defined in the evaluator. Returns the names as they
// stand at the end. Throws DescriptionError.
BufferNames Unroll(const std::vector<RunEntry>& runs, const Description& description, BufferNames names,
                   Evaluator& evaluator, const std::function<void(const Pass&)>& visit);

}  // namespace clgauge

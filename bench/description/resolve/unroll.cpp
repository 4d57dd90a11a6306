#include "description/resolve/unroll.h"

#include <utility>

namespace clgauge {
namespace {

struct Unroller {
  void Add(const RunEntry& run, bool timed) {
    if (run.counter && evaluator.names().numbers.contains(run.counter->text)) {
      throw DescriptionError(run.counter->place, "a param or an outer counter has this name; choose another");
    }
    const std::size_t count = run.repeat && !run.condition ? evaluator.Whole(*run.repeat, 0) : 1;
    passes += count;
    if (passes > kMostPasses)
      throw DescriptionError(run.place, "loops make over {} passes; repeat less", kMostPasses);

    const std::size_t steps_before = steps;
    const BufferNames names_before = run.condition ? names : BufferNames();
    for (std::size_t pass = 0; pass < count; ++pass) {
      if (run.counter) evaluator.Define(run.counter->text, static_cast<double>(pass));
      if (run.body.empty()) Visit(run, timed, 0);
      for (const RunEntry& inner : run.body) Add(inner, timed && inner.timed);
      for (const auto& [one, other] : run.swaps) {
        std::swap(names.at(description.BufferNamed(one).name), names.at(description.BufferNamed(other).name));
      }
    }
    if (run.counter) evaluator.Forget(run.counter->text);
    if (!run.condition) return;
    if (steps == steps_before) throw DescriptionError(run.place, "this loop does nothing, so it cannot end");
    if (names != names_before) {
      throw DescriptionError(run.place,
                             "each pass of a loop with 'while' must leave the buffers' names as they were; "
                             "swap in an inner loop with repeat = 2, or copy");
    }
    Visit(run, timed, steps - steps_before);
  }

  void Visit(const RunEntry& run, bool timed, std::size_t steps_back) {
    visit({run, description, names, timed, steps_back});
    ++steps;
  }

  const Description& description;
  BufferNames names;
  Evaluator& evaluator;
  const std::function<void(const Pass&)>& visit;
  std::size_t passes = 0;
  std::size_t steps = 0;
};

}  // namespace

BufferNames OwnNames(const Description& description) {
  BufferNames names;
  for (const BufferEntry& buffer : description.buffers) names[buffer.name] = buffer.name;
  return names;
}

BufferNames Unroll(const std::vector<RunEntry>& runs, const Description& description, BufferNames names,
                   Evaluator& evaluator, const std::function<void(const Pass&)>& visit) {
  Unroller unroller{description, std::move(names), evaluator, visit};
  for (const RunEntry& run : runs) unroller.Add(run, run.timed);
  return std::move(unroller.names);
}

}  // namespace clgauge

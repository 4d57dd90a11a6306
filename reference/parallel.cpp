#include "reference/parallel.h"

#include <algorithm>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace clgauge::reference {
namespace {

template <typename Partitioner>
void ForGrains(std::size_t count, std::size_t grain, const RangeBody& body) {
  using Range = tbb::blocked_range<std::size_t>;
  tbb::parallel_for(
      Range(0, (count + grain - 1) / grain),
      [&](const Range& grains) { body(grains.begin() * grain, std::min(count, grains.end() * grain)); },
      Partitioner());
}

}  // namespace

void ForRanges(std::size_t count, std::size_t grain, const RangeBody& body) {
  ForGrains<tbb::auto_partitioner>(count, grain, body);
}

void ForEvenShares(std::size_t count, std::size_t grain, const RangeBody& body) {
  ForGrains<tbb::static_partitioner>(count, grain, body);
}

std::size_t ThreadCount() { return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

}  // namespace clgauge::reference

#pragma once

#include <cstddef>
#include <functional>

namespace clgauge::reference {

using RangeBody = std::function<void(std::size_t begin, std::size_t end)>;

// Calls `body` on disjoint ranges that cover [0, count), on all of TBB's threads. Idle threads steal work.
// Every range starts at a multiple of `grain`, and all but the last end at one.
void ForRanges(std::size_t count, std::size_t grain, const RangeBody& body);

// The same with one even share for each thread, the same share each time: for uniform work, where long
// runs and warm caches are worth more than balance.
void ForEvenShares(std::size_t count, std::size_t grain, const RangeBody& body);

std::size_t ThreadCount();

}  // namespace clgauge::reference

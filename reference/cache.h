#pragma once

#include <cstddef>

namespace clgauge::reference {

// Whether data of this size are too large for the processor's last cache. Streaming stores then save reading
// each line before it is overwritten; for smaller data they would throw the cache away.
bool OutgrowsCache(std::size_t bytes);

// How far ahead to prefetch, in floats: enough to cover the memory's latency at one core's pace.
inline constexpr std::ptrdiff_t kPrefetchDistance = 512;

}  // namespace clgauge::reference

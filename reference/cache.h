#pragma once

#include <cstddef>

namespace clgauge::reference {

// Streaming stores save reading each line before it is overwritten, but pass the cache by. They suit data
// that are too large to stay there.
enum class Stores { kCached, kStreaming };

// How far ahead to prefetch, in floats: enough to cover the memory's latency at one core's pace.
inline constexpr std::ptrdiff_t kPrefetchDistance = 256;

}  // namespace clgauge::reference

#include "reference/cache.h"

#include <algorithm>

#include <unistd.h>

namespace clgauge::reference {

bool OutgrowsCache(std::size_t bytes) {
  constexpr long kLeastCache = 4 << 20;  // the system gives no size on many Arm machines
  static const auto cache_bytes =
      static_cast<std::size_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), kLeastCache));
  return bytes > cache_bytes;
}

}  // namespace clgauge::reference

#include "support/hash.h"

#include <fmt/format.h>
#include <xxhash.h>

namespace clgauge {

std::uint64_t Hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string HexHash(std::string_view bytes) { return fmt::format("{:016x}", Hash(bytes)); }

}  // namespace clgauge

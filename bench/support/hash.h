#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace clgauge {

// The same on every machine and in every version.
std::uint64_t Hash(std::string_view bytes);

// Hash() as 16 hexadecimal digits.
std::string HexHash(std::string_view bytes);

}  // namespace clgauge

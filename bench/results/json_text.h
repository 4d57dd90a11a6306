#pragma once

#include <string>
#include <string_view>

// Turns what editors, shells and old versions of Google Benchmark write into text that a JSON parser takes.
namespace clgauge::results {

// UTF-8 without a byte-order mark, from UTF-8, UTF-16 or UTF-32. Stops at a broken wide character.
std::string DecodeToUtf8(std::string bytes);

// Escapes control characters and stray backslashes in strings, and respells printf's nan and inf.
std::string MendJson(std::string_view text);

}  // namespace clgauge::results

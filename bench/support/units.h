#pragma once

#include <string>
#include <string_view>

// Numbers for people: three significant digits, and prefixes in base 10.
namespace clgauge {

std::string FormatNumber(double value);                         // 0.0123, 12.3, 1230
std::string FormatSeconds(double seconds);                      // 12.3 µs
std::string FormatScaled(double value, std::string_view unit);  // 4.23 TB/s, 585 G items/s
std::string FormatBytes(double bytes);                          // 268 MB
std::string FormatRatio(double ratio);                          // 3.50×
std::string FormatPercent(double fraction);                     // 94%, 0.3%

}  // namespace clgauge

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

// Speeds within this factor of each other are called about equal.
inline constexpr double kNoticeable = 1.15;

// One speed against another. The number is never below 1.
std::string FormatSpeedup(double speedup);    // 3.50× faster, 66.2× slower
std::string DescribeSpeedup(double speedup);  // 3.50× faster than, about as fast as

}  // namespace clgauge

#pragma once

#include <string>
#include <string_view>

namespace clgauge::tracking {

// The end of a program's output, to append to a message: each line is indented, and begins with a newline.
std::string LastLines(std::string_view output);

}  // namespace clgauge::tracking

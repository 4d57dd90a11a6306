#pragma once

#include <string>
#include <string_view>

namespace clgauge::opencl {

// NVIDIA's compiler ignores #line, and writes <kernel>:N for line N of the joined source. This puts the
// user's own file and line in place of each of those, by the #line marks in `source`.
std::string AtUsersLines(std::string_view message, std::string_view source);

}  // namespace clgauge::opencl

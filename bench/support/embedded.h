#pragma once

#include <map>
#include <string_view>

namespace clgauge {

// Files compiled into the program by cmake/Embed.cmake: each one's name, and its bytes.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

}  // namespace clgauge

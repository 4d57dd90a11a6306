#pragma once

#include <string>
#include <string_view>

namespace clgauge {

struct Version {
  std::string_view number;
  std::string_view commit;  // empty unless built in a git checkout
  bool dirty = false;
};

// What this program was built from. Written by cmake/Version.cmake at each build.
const Version& BuiltVersion();

// "0.1.0 (1a2b3c4, modified)"
std::string DescribeVersion();

}  // namespace clgauge

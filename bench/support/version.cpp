#include "support/version.h"

#include <fmt/format.h>

namespace clgauge {

std::string DescribeVersion() {
  const Version& version = BuiltVersion();
  if (version.commit.empty()) return std::string(version.number);
  return fmt::format("{} ({:.7}{})", version.number, version.commit, version.dirty ? ", modified" : "");
}

}  // namespace clgauge

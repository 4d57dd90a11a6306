#include "opencl/compiler_message.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "opencl/source.h"
#include "support/text.h"

namespace clgauge::opencl {
namespace {

TEST(CompilerMessage, LinesOfTheJoinedSourceBecomeTheUsersOwn) {
  const std::string source = JoinSources({"k.cl"}, [](const std::string& name) {
    return name == "k.cl" ? "\n#include \"a.h\"\n\nsecond\n" : "#pragma once\n\nfirst\n";
  });
  const std::vector<std::string> lines = Split(source, '\n');
  const auto error_at = [&](const char* text) {
    return "<kernel>:" + std::to_string(std::ranges::find(lines, text) - lines.begin() + 1) + ":5: error\n";
  };
  EXPECT_EQ(AtUsersLines(error_at("first") + error_at("second"), source),
            "a.h:3:5: error\nk.cl:4:5: error\n");
  EXPECT_EQ(AtUsersLines("<kernel>:999:1 k.cl:2", source), "<kernel>:999:1 k.cl:2");
}

}  // namespace
}  // namespace clgauge::opencl

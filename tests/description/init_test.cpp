#include <boost/algorithm/string/replace.hpp>
#include <gmock/gmock.h>

#include "tests/common/workspace.h"

namespace clgauge::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Init : public testing::Test {
 protected:
  void CopyExample(const std::string& name) {
    workspace_.Write(name, ReadFile(SourcePath() / "docs/examples" / name));
  }

  Workspace workspace_;
};

TEST_F(Init, LeavesOnlyWhatItCannotInfer) {
  CopyExample("saxpy.cl");
  ASSERT_EQ(workspace_.Run({"init", "saxpy.cl"}).exit.status, 0);
  const std::string text = workspace_.Read("saxpy.toml");
  EXPECT_THAT(text, AllOf(HasSubstr(R"(a = "?")"), HasSubstr(R"(global = "n")"),
                          HasSubstr(R"x(y = { count = "n", fill = "rand(0, 1)" })x")));
  EXPECT_THAT(workspace_.Run({"--kernel", "saxpy.toml"}).err, HasSubstr("params.a: this is still blank"));
}

TEST_F(Init, WhatItWritesRunsOnceFilledIn) {
  CopyExample("particles.h");
  for (const std::string name : {"saxpy", "particles", "blur", "block_sum", "histogram"}) {
    CopyExample(name + ".cl");
    workspace_.Write("elsewhere/keep", "");
    const std::string file = "elsewhere/" + name + ".toml";
    ASSERT_EQ(workspace_.Run({"init", name + ".cl", "--options=-DGROUP=4", "-o", file}).exit.status, 0);
    std::string text = boost::replace_all_copy(workspace_.Read(file), R"(fill = "?")", "fill = 0");
    workspace_.Write(file, boost::replace_all_copy(text, R"("?")", "4"));
    const Completed run = workspace_.Run({"--kernel", file, "--benchmark_min_time=1x"});
    EXPECT_EQ(run.exit.status, 0) << text << run.out << run.err;
  }
}

TEST_F(Init, NeverOverwrites) {
  CopyExample("saxpy.cl");
  workspace_.Write("saxpy.toml", "mine");
  const Completed run = workspace_.Run({"init", "saxpy.cl"});
  EXPECT_EQ(run.exit.status, 2);
  EXPECT_THAT(run.err, HasSubstr("exists already"));
  EXPECT_EQ(workspace_.Read("saxpy.toml"), "mine");
}

}  // namespace
}  // namespace clgauge::test

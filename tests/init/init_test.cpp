#include <boost/algorithm/string/replace.hpp>
#include <gmock/gmock.h>

#include "support/errors.h"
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

TEST_F(Init, FillsWhatIsReadBeforeAnyKernelWritesIt) {
  workspace_.Write("first.cl", R"(
    #define ID get_global_id(0)
    void put(global float* to, float x) { to[ID] = x; }
    kernel void first(global float* acc, global float* y, global float* z) { put(y, 1); z[ID] = 0; z[ID] += 1; })");
  workspace_.Write("second.cl",
                   "kernel void second(global float* acc, global float* y) { acc[ID] *= y[ID]; }");
  ASSERT_EQ(workspace_.Run({"init", "first.cl", "second.cl"}).exit.status, 0);
  EXPECT_THAT(workspace_.Read("second.toml"),
              AllOf(HasSubstr(R"(source = ["first.cl", "second.cl"])"),
                    HasSubstr(R"x(acc = { count = "?", fill = "rand(0, 1)" })x"),
                    HasSubstr(R"(y = { count = "?" })"), HasSubstr(R"(z = { count = "?" })")));
}

TEST_F(Init, DescribesIntegerImagesAndNestedStructs) {
  workspace_.Write("k.cl", R"(
    typedef struct { int id; float2 w; } Link;
    typedef struct { int count; Link links[2]; float many[100]; } Cell;
    kernel void k(read_only image2d_t a, write_only image2d_t b, global const Cell* cells, Link link) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagei(b, at, convert_int4(read_imageui(a, at)) + cells[at.x].links[1].id + link.id);
    })");
  ASSERT_EQ(workspace_.Run({"init", "k.cl"}).exit.status, 0);
  const std::string text = workspace_.Read("k.toml");
  EXPECT_THAT(text, AllOf(HasSubstr(R"(type = "uint4", fill)"), HasSubstr(R"(type = "int4" })"),
                          HasSubstr(R"x("links[0].w" = "rand(0, 1)")x")));
  workspace_.Write("k.toml", boost::replace_all_copy(text, R"("?")", "4"));
  const Completed run = workspace_.Run({"--kernel", "k.toml", "--benchmark_min_time=1x"});
  EXPECT_EQ(run.exit.status, 0) << text << run.err;
}

TEST_F(Init, NamesTheLineOfAMistakeAndWritesNothing) {
  workspace_.Write("k.cl", "kernel void k(global int* a) {\n  a[0] = TILE;\n}");
  const Completed run = workspace_.Run({"init", "k.cl"});
  EXPECT_EQ(run.exit.status, 2);
  EXPECT_THAT(run.err, AllOf(HasSubstr("k.cl:2"), HasSubstr("TILE")));
  EXPECT_THROW(workspace_.Read("k.toml"), UsageError);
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

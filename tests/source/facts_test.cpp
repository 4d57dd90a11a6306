#include <gmock/gmock.h>

#include "tests/source/front_end.h"

namespace clgauge::test {
namespace {

using source::KernelFacts;
using source::Line;
using source::Parameter;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

KernelFacts FactsOf(const std::string& text) { return Granted(FrontEndFor().Kernels(ProgramOf(text))).at(0); }

std::string Uses(const KernelFacts& kernel) {
  std::string uses;
  for (const Parameter& one : kernel.parameters) {
    uses += fmt::format("{}:{}{} ", one.name, one.is_read ? "r" : "", one.is_written ? "w" : "");
  }
  return uses;
}

TEST(Facts, ComeFromWhatTheDriverSees) {
  const auto name = [](const Device& device, const std::string& text) {
    return Granted(FrontEndFor(device).Kernels(ProgramOf(text))).at(0).name;
  };
  const auto choice = [](const std::string& condition) {
    return "#if " + condition + "\nkernel void yes() {}\n#else\nkernel void no() {}\n#endif\n";
  };
  const Device modern{.features = "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device",
                      .interface_version = 300,
                      .default_language = 300};
  for (const char* condition : {"__OPENCL_VERSION__ == 300", "__OPENCL_C_VERSION__ == 300",
                                "defined __opencl_c_atomic_scope_device"}) {
    EXPECT_EQ(name(modern, choice(condition)), "yes") << condition;
    EXPECT_EQ(name({}, choice(condition)), "no") << condition;
  }
  EXPECT_EQ(name(modern, "kernel void k(global atomic_int* n) { atomic_fetch_add(n, 1); }"), "k");
  EXPECT_EQ(name({.extensions = "cl_intel_subgroups"},
                 "kernel void k(global float* x) { *x = intel_sub_group_shuffle(*x, 0); }"),
            "k");
  EXPECT_EQ(name({.extensions = "cl_amd_media_ops"},
                 "kernel void k(global uint* x) { *x = amd_bitalign(*x, *x, 1u); }"),
            "k");
}

TEST(Facts, FollowPointersThroughMacrosHelpersAndVariables) {
  EXPECT_EQ(Uses(FactsOf(R"(
    #define PUT(p, x) *(p) = x
    float get(global float* from, int i) { return from[i]; }
    kernel void k(global float* a, global float* b, global int* c, global float* d, global float* e) {
      global float* p = b + 4;
      PUT(p++, get(a, 1) + sizeof e[0]);
      atomic_inc(&c[2]);
      vstore4(vload4(0, a), 0, d);
    })")),
            "a:r b:w c:rw d:w e: ");
}

TEST(Facts, TellASumThatStartsFromNothingFromOneThatGoesOn) {
  const KernelFacts kernel = FactsOf(R"(
    kernel void k(global float* a, global float* b, global float* c, int n) {
      int i = get_global_id(0);
      if (i >= n) return;
      a[i] = 0;
      c[i] = c[i] * 2;
      for (int j = 0; j < n; j++) { a[i] += j; b[j] += j; }
    })");
  EXPECT_TRUE(kernel.parameters[0].is_written_first);
  EXPECT_FALSE(kernel.parameters[1].is_written_first);
  EXPECT_FALSE(kernel.parameters[2].is_written_first);
  EXPECT_TRUE(kernel.parameters[0].is_indexed_by_global_id);
  EXPECT_FALSE(kernel.parameters[1].is_indexed_by_global_id);
  EXPECT_EQ(kernel.bound, "n");
  EXPECT_FALSE(kernel.group_dependence);
}

TEST(Facts, LayOutNestedStructs) {
  const Parameter cells = FactsOf(R"(
    typedef struct { char id; float2 w; } Link;
    typedef struct { int count; Link links[2]; } Cell;
    kernel void k(global const Cell* cells) {})")
                              .parameters.at(0);
  std::vector<std::string> fields;
  fields.reserve(cells.fields.size());
  for (const auto& [name, field] : cells.fields) fields.push_back(fmt::format("{}@{}", name, field.offset));
  EXPECT_THAT(fields,
              ElementsAre("count@0", "links[0].id@8", "links[0].w@16", "links[1].id@24", "links[1].w@32"));
  EXPECT_EQ(cells.element_bytes, 40);
  EXPECT_EQ(cells.type, "Cell");
  EXPECT_EQ(cells.declaration, "global const Cell* cells");
}

TEST(Facts, PlaceAMacroAtItsUseInAnIncludedFile) {
  const Program program{.options = "-D WAIT=barrier -cl-nv-verbose",
                        .files = {"../src/k.cl"},
                        .texts = {{"../src/k.cl", "\xef\xbb\xbf#include <h.h>\r\nkernel void k() { f(); }"},
                                  {"lib/h.h", "#define SYNC WAIT(CLK_LOCAL_MEM_FENCE)\nvoid f() {\nSYNC; }"}},
                        .include_folders = {"lib"}};
  source::FrontEnd front_end = FrontEndFor();
  for (const Program& one : {program, Granted(front_end.Expand(program))}) {
    const KernelFacts kernel = Granted(front_end.Kernels(one)).at(0);
    EXPECT_EQ(kernel.line, (Line{"../src/k.cl", 2}));
    EXPECT_EQ(kernel.group_dependence.value().line, (Line{"lib/h.h", 3}));
  }
}

TEST(Facts, TakeTheBranchesOfTheDevicesExtensions) {
  const Program program = ProgramOf(R"(
    #if defined(cl_khr_fp64) && defined(cl_own_extension) && !defined(cl_khr_subgroup_shuffle)
    kernel void with() {}
    #else
    kernel void without() {}
    #endif)");
  const Device device{.extensions = "cl_khr_fp64 cl_own_extension"};
  EXPECT_EQ(Granted(FrontEndFor(device).Kernels(program)).at(0).name, "with");
  EXPECT_EQ(Granted(FrontEndFor({.extensions = "cl_own_extension"}).Kernels(program)).at(0).name, "without");
}

TEST(FrontEnd, NamesTheLineThatItCannotParseAndGoesOn) {
  source::FrontEnd front_end = FrontEndFor();
  const auto answer = front_end.Kernels(ProgramOf("kernel void k() {\n  missing = 1;\n}"));
  EXPECT_THAT(std::get<source::Declined>(answer).reason, AllOf(HasSubstr("k.cl:2"), HasSubstr("missing")));
  EXPECT_EQ(Granted(front_end.Kernels(ProgramOf("kernel void k() {}"))).size(), 1);
}

TEST(FrontEnd, SaysWhenItIsNotInstalled) {
  EXPECT_THROW(source::FindFrontEnd("/nowhere/clgauge"), UsageError);
}

TEST(Expand, KeepsPragmasAndOpenClsOwnMacros) {
  source::FrontEnd front_end = FrontEndFor();
  const Program expanded = Granted(front_end.Expand(ProgramOf(R"(
    #pragma OPENCL FP_CONTRACT OFF
    #define N 4
    #define MINUS -
    #define TWICE(x) (x + x)
    kernel void k(global float* a) {
      #pragma unroll N
      for (int i = 0; i < N; i++) a[i] = TWICE(NAN) + as_float(INT_MIN + i) -MINUS M_PI_F;
      barrier(CLK_LOCAL_MEM_FENCE);
    })")));
  EXPECT_THAT(expanded.texts.begin()->second,
              AllOf(HasSubstr("#pragma OPENCL FP_CONTRACT OFF\n"), HasSubstr("#pragma unroll 4\n"),
                    HasSubstr("(NAN + NAN) + as_float(INT_MIN + i) - - M_PI_F;"),
                    HasSubstr("barrier(CLK_LOCAL_MEM_FENCE)"), Not(HasSubstr("TWICE"))));
  EXPECT_EQ(Granted(front_end.Kernels(expanded)).size(), 1);
}

}  // namespace
}  // namespace clgauge::test

#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "opencl/session.h"
#include "support/channel.h"
#include "tests/description/project.h"

namespace clgauge::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kResolveSource = R"(
#if BROKEN
#error broken
#endif
kernel void add(global const int* x, global int* y, int step) { int i = get_global_id(0); y[i] = (x ? x[i] : 100) + step; }
kernel void add_four(global int4* x, global int4* y, int step) { y[get_global_id(0)] = x[get_global_id(0)] + step; }
kernel void length(global int* y, global int* changed) { int i = get_global_id(0); if (y[i] > 0) { y[i] /= 2; *changed = 1; } }
kernel void sums(global const int* x, global int* y, int each) {
  int total = 0;
  for (int k = 0; k < each; ++k) total += x[get_global_id(0) * each + k];
  y[get_global_id(0)] = total;
}
)";

const std::string kProblem =
    "params = { n = 8, step = 1 }\nbuffers = { x = { count = 'n', fill = 'i' }, y.count = 'n' }\n";
const std::string kAdd = kProblem + "run = { kernel = 'add', global = 'n' }\n";
const std::string kCheck = "check = { buffer = 'y', expect = 'i + 1' }\n";

class Resolving : public testing::Test {
 protected:
  Project project_{kResolveSource};
};

TEST_F(Resolving, VariantsShareTheirProblemWhateverTheySwapOrWrite) {
  const Description description = project_.Describe(R"(
    params.step = 1
    buffers = { x = { count = 8, fill = 'i' }, y.count = 8, spare.count = 8 }
    run = { kernel = 'add', global = 8 }
    check = { buffer = 'y', expect = 'i + 1' }
    [[variant]]
    name = 'vectors'
    run = { kernel = 'add_four', global = 2 }
    [[variant]]
    name = 'swapped'
    run = { kernel = 'add', global = 8, args.y = 'spare', swap = ['y', 'spare'] })");
  const Workload first = ResolveFirst(description);
  for (const std::string& name : description.VariantNames()) {
    const Workload variant = ResolveFirst(description, name);
    EXPECT_EQ(Encode(variant.problem), Encode(first.problem)) << name;
    EXPECT_EQ(variant.own_buffers.size(), name == "swapped" ? 1 : 0);
    EXPECT_TRUE(Verify(variant).is_checked) << name;
  }
}

TEST_F(Resolving, AVariantRunsWhereTheFirstDoesNotBuild) {
  const std::string text =
      "options = '-DBROKEN'\n" + kAdd + kCheck + "variant = { name = 'v', options = '' }";
  EXPECT_THROW(project_.Resolve(text), opencl::BuildFailure);
  EXPECT_TRUE(project_.Verifies(text, "v"));
}

TEST_F(Resolving, KnobsChangeTheLaunchesAndScratchButNotTheProblem) {
  const Description description = project_.Describe(R"(
    tune = { each = [2, 1, 4, 8], group = [1, 3], require = ['each < 8'] }
    buffers = { x = { count = 16, fill = 'i' }, y.count = '16 / each' }
    run = { kernel = 'sums', global = '16 / each', local = 'group' }
    check = { buffer = 'y', reduce = 'sum', expect = 'x(i)', count = 16 })");
  EXPECT_EQ(description.AllPoints(), Points{Point()});
  EXPECT_EQ(description.Knobs().size(), 2);
  const auto at = [&](const Point& point) { return Resolve(description, point, "opencl", Context()); };
  for (const int each : {1, 2, 4}) {
    const Workload workload = at({{"each", each}});
    EXPECT_EQ(Encode(workload.problem), Encode(at({}).problem));
    EXPECT_EQ(std::get<Launch>(workload.procedure.steps.at(0)).global.at(0), 16 / each);
    EXPECT_TRUE(Verify(workload).is_checked);
  }
  EXPECT_EQ(description.BrokenRequirement({{"each", 8}}), "each < 8");
  EXPECT_THROW(at({{"each", 8}}), Unsupported);
  EXPECT_THROW(at({{"group", 3}}), Unsupported);
}

TEST_F(Resolving, ACheckThatNamesOnlyItsBufferWantsTheFirstVariants) {
  const auto with_step = [&](int step) {
    return kAdd + fmt::format(
                      "check = {{ buffer = 'y', atol = 1 }}\n"
                      "variant = {{ name = 'v', run = {{ kernel = 'add', global = 8, args.step = {} }} }}",
                      step);
  };
  EXPECT_FALSE(project_.Verifies(with_step(2)));
  EXPECT_TRUE(project_.Verifies(with_step(2), "v"));
  EXPECT_THROW(project_.Verifies(with_step(3), "v"), WrongResult);
}

TEST_F(Resolving, TakesOffsetsNullPointersAndArgumentsInOrder) {
  EXPECT_TRUE(project_.Verifies(kProblem + R"(
    run = [{ kernel = 'add', global = 3, args = ['x', 'y', 'bytes:02000000'] },
           { kernel = 'add', global = 5, offset = 3, args.x = 'NULL' }]
    check = { buffer = 'y', expect = 'i < 3 ? i + 2 : 101' })"));
}

TEST_F(Resolving, PartsShareTheirParentsMemory) {
  EXPECT_TRUE(project_.Verifies(R"(
    params.step = 1
    run = { kernel = 'add', global = 1024 }
    check = [{ buffer = 'all', expect = 'i < 1024 ? i : i - 1023' }, { buffer = 'y', expect = 'x(i) + 1' }]
    [buffers]
    all = { count = 2048, fill = 'i' }
    x = { within = 'all', count = 1024 }
    y = { within = 'all', byte_offset = 4096, count = 1024 })"));
  EXPECT_THROW(
      project_.Resolve(
          "run = { kernel = 'add', global = 1, args.step = 1 }\n[buffers]\nx = { count = 8, fill = 0 }\n"
          "y = { within = 'x', byte_offset = 4, count = 8 }"),
      DescriptionError);
}

TEST_F(Resolving, LaunchesComeFromSeveralPrograms) {
  project_.Write("other.cl", "kernel void add(global int* y) { y[get_global_id(0)] *= FACTOR; }");
  EXPECT_TRUE(project_.Verifies(kProblem + R"(
    programs.other = { source = 'other.cl', options = '-DFACTOR=3' }
    run = [{ kernel = 'add', global = 'n' }, { kernel = 'add', program = 'other', global = 'n' }]
    check = { buffer = 'y', expect = '3 * (i + 1)' })"));
}

TEST_F(Resolving, UploadsAndCopiesStandBetweenLaunches) {
  EXPECT_TRUE(project_.Verifies(kProblem + R"(
    run = [{ kernel = 'add', global = 'n' }, { copy = 'y', to = 'x' }, { kernel = 'add', global = 'n' },
           { upload = 'x' }, { download = 'y' }]
    check = [{ buffer = 'y', expect = 'i + 2' }, { buffer = 'x', expect = 'i' }])"));
}

TEST_F(Resolving, ALoopEndsOnAValueInABuffer) {
  const auto with_most = [&](int passes) {
    return project_.Verifies(fmt::format(R"(
      buffers = {{ y = {{ count = 8, fill = 'i' }}, changed.count = 1 }}
      check = {{ buffer = 'y', expect = 0 }}
      [[run]]
      while = 'changed(0) != 0'
      repeat = {}
      run = [{{ fill = 'changed', value = 0 }}, {{ kernel = 'length', global = 8 }}])",
                                         passes));
  };
  EXPECT_TRUE(with_most(4));
  EXPECT_THROW(with_most(3), Error);
}

TEST_F(Resolving, AFilesLengthGivesSizesAndWork) {
  project_.Write("x.bin", BytesOf(std::vector{0, 1, 2, 3, 4}));
  const Workload workload = project_.Resolve(kCheck + R"(
    bytes = '2 * x.length'
    params = { n = 'x.length / 4', step = 1 }
    buffers = { x.file = 'x.bin', y.count = 'n' }
    run = { kernel = 'add', global = 'n' })");
  EXPECT_EQ(workload.problem.work.bytes, 40);
  EXPECT_TRUE(Verify(workload).is_checked);
  EXPECT_THAT(InputFiles(workload), Contains(project_.folder() / "x.bin"));
}

TEST_F(Resolving, HostCodeTakesTheKernelsArgumentsOrItsOwn) {
  project_.Write("step.h", "inline int Add(int a, int b) { return a + b; }");
  project_.Write("more.cpp", "int More() { return 0; }");
  project_.Write("cpu.cpp", R"(#include "step.h"
    void add(const int* x, int* y, int step, unsigned long n) { while (n-- > 0) y[n] = Add(x[n], step); }
    namespace mine { void count(int n, int* y, double from) { while (n-- > 0) y[n] = from + n; } }
    void floats(const float*, int*, int) {})");
  const Description description = project_.Describe(kAdd + R"(variant = [
    { name = 'same', host = 'cpu.cpp', flags = '-O0 more.cpp' },
    { name = 'own', host = 'cpu.cpp', flags = '-O0', function = 'mine::count', args = ['n', 'y', 1] },
    { name = 'wrong', host = 'cpu.cpp', flags = '-O0', function = 'mine::count', args = ['n', 'y', 2.5] },
    { name = 'mistyped', host = 'cpu.cpp', function = 'floats' }])");
  EXPECT_EQ(description.Baseline(), "same");
  const Workload same = ResolveFirst(description, "same");
  EXPECT_TRUE(Verify(same).is_checked);
  EXPECT_THAT(InputFiles(same),
              testing::IsSupersetOf({project_.folder() / "step.h", project_.folder() / "more.cpp"}));
  EXPECT_TRUE(Verify(ResolveFirst(description, "own")).is_checked);
  EXPECT_THROW(Verify(ResolveFirst(description, "wrong")), WrongResult);
  EXPECT_THAT([&] { ResolveFirst(description, "mistyped"); },
              ThrowsMessage<opencl::BuildFailure>(HasSubstr("floats")));
}

}  // namespace
}  // namespace clgauge::test

#include "description/writer.h"

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include <CL/cl.h>
#include <gmock/gmock.h>

#include "contract/text/file.h"
#include "description/through_contract.h"
#include "tests/description/project.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWriterSource = R"(#include "scale.h"
kernel void add(global const int* x, global int* y, local int* room, int t) {
  if (get_global_id(0) < 12 - t) y[get_global_id(0)] += SCALE * x[get_global_id(0)];
})";

constexpr std::string_view kDescription = R"(options = '-I ../headers -DTILE={tile}'
params = { n = [6, 12], twice = '2 * n', all = 'twice / 2' }
tune.tile = [1, 2]
buffers = { y = { count = 'all', fill = 0 }, x.file = '../x.bin' }
run = { kernel = 'add', global = 'n - t', repeat = 3, counter = 't', args.room = 1 }
[[check]]
buffer = 'y'
run = { kernel = 'add', global = 'n', repeat = 3, counter = 't', args.room = 1 })";

class Tuned : public testing::Test {
 protected:
  Tuned() {
    project_.Write("../headers/scale.h", "#define SCALE 2");
    project_.Write("../x.bin", BytesOf(std::vector<int>(12, 5)));
    description_ = project_.Describe(std::string(kDescription));
    as_written_ = Resolve(description_, at_.With("tile", 1), "opencl", Context());
    with_knobs_ = Resolve(description_, at_, "opencl", Context());
  }

  // For launches of 11 or more work-items, with a kernel that adds `factor` times as much.
  contract::Contract ContractWith(int factor) const {
    contract::Contract contract{
        .kernel = "add",
        .identity = IdentityOf(with_knobs_.procedure.program, Context().device()),
        .parameters = std::vector<contract::Parameter>(4),
        .tiers = {{"fast", {.conditions = {contract::AtMost{11, contract::GlobalSize(0)}}}}},
        .source = fmt::format(
            "kernel void fast(global const int* x, global int* y, local int* room, int t, int n) {{"
            "  for (int i = 0; i < n; i++) y[i] += {} * x[i]; }}",
            2 * factor)};
    contract.tiers[0].terms.rule = {
        .global = {1}, .arguments = {{4, "n", contract::ArgumentRule::Type::kInt, contract::GlobalSize(0)}}};
    return contract;
  }

  Description Written(const std::vector<contract::Contract>& contracts = {}) const {
    DescriptionFolder folder = DescribeTuned(description_, at_, as_written_, with_knobs_);
    for (const auto& [name, text] : contract::StoredFiles(contracts)) folder.texts[name] = text;
    folder.WriteTo(output_.path());
    fs::remove_all(project_.folder().parent_path());
    return ReadDescription(output_.path() / "k.toml");
  }

  static std::vector<std::string> KernelsOf(const Workload& workload) {
    std::vector<std::string> kernels;
    kernels.reserve(workload.procedure.steps.size());
    for (const WorkloadStep& step : workload.procedure.steps)
      kernels.push_back(std::get<Launch>(step).kernel);
    return kernels;
  }

  Project project_{kWriterSource};
  Description description_;
  Point at_{{"n", 12}, {"tile", 2}};
  Workload as_written_;
  Workload with_knobs_;
  ScratchDirectory output_;
};

TEST_F(Tuned, StandsAloneAndLaunchesThroughItsContract) {
  const Description written = Written({ContractWith(1)});
  EXPECT_EQ(written.AllPoints(), Points{Point()});
  const Workload again = ResolveFirst(written);
  EXPECT_THAT(again.procedure.program.options, testing::HasSubstr("-DTILE=2"));
  EXPECT_THAT(KernelsOf(again), testing::ElementsAre("fast", "fast", "add"));
  EXPECT_TRUE(Verify(again).is_checked);
}

TEST_F(Tuned, HasItsKnobsAndTheirKernelsForTheTunedParamsAlone) {
  Description written = Written({ContractWith(1)});
  written.Set({"n=11"});
  const Workload other = ResolveFirst(written);
  EXPECT_THAT(other.procedure.program.options, testing::HasSubstr("-DTILE=1"));
  EXPECT_THAT(KernelsOf(other), testing::Each("add"));
}

TEST_F(Tuned, RunsTheOriginalOnceAHeaderHasChanged) {
  const Description written = Written({ContractWith(1)});
  ReplaceFile(output_.path() / "headers/scale.h", "#define SCALE 3");
  EXPECT_THAT(KernelsOf(ResolveFirst(written)), testing::Each("add"));
}

TEST_F(Tuned, IsCheckedAgainstTheOriginal) {
  EXPECT_THROW(Verify(ResolveFirst(Written({ContractWith(3)}))), WrongResult);
}

TEST_F(Tuned, KeepsPrivateDataPrivate) {
  fs::permissions(project_.folder() / "../x.bin", fs::perms::owner_read);
  Written();
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(output_.path())) {
    if (file.is_directory()) continue;
    EXPECT_EQ(file.status().permissions(), fs::perms::owner_read | fs::perms::owner_write) << file;
  }
}

TEST_F(Tuned, ReplacesNoFile) {
  ReplaceFile(output_.path() / "k.toml", "mine");
  EXPECT_THROW(Written(), UsageError);
  EXPECT_EQ(ReadFile(output_.path() / "k.toml"), "mine");
  EXPECT_EQ(std::distance(fs::directory_iterator(output_.path()), {}), 1);
}

TEST(Captured, ReplaysWithNamesOrByPosition) {
  constexpr std::string_view kKernel = R"(typedef struct { int a; float b; } Pair;
    kernel void k(read_only image2d_t image, sampler_t sampler, global const float* in, global const float* again,
                  global Pair* out, global int* none, local float* room, Pair pair, float2 two, float third) {
      int i = get_global_id(0) - 1;
      const float list[] = LIST;
      out[i].a = pair.a + (none == 0) + (int)(255 * read_imagef(image, sampler, (int2)(i, 0)).x + 0.5f);
      out[i].b = in[i] + again[i] + pair.b + two.y + third + list[1];
    })";
  struct Pair {
    int a;
    float b;
  };
  const Project files("");
  std::vector<float> whole(1026);
  whole[1024] = 1;
  whole[1025] = 2;
  files.Write("whole", BytesOf(whole));
  files.Write("image", BytesOf<unsigned char>({0, 0, 10, 0, 0, 0, 20, 0}));
  files.Write("before", std::string(2 * sizeof(Pair) + 1, '\0'));
  files.Write("after", BytesOf<Pair>({{18, 12.75F}, {28, 14.75F}}) + '\0');
  const CapturedLaunch captured{
      .program = {.options = "-DLIST={1,2}", .files = {"k.cl"}, .texts = {{"k.cl", std::string(kKernel)}}},
      .launch = {.kernel = "k",
                 .global = {2},
                 .arguments = {"m0", ImageSampler{false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST}, "m2", "m2",
                               "m3", NullBuffer(), LocalMemory{6}, ScalarOf(Pair{7, 0.5F}),
                               ScalarOf(std::array{1.0F, 8.0F}), Float(0.25)},
                 .offset = {1}},
      .buffers = {{.name = "m0",
                   .bytes = 8,
                   .contents = files.folder() / "image",
                   .image = ImageShape{2, 1, CL_BGRA, CL_UNORM_INT8}},
                  {.name = "m1", .bytes = 4104, .contents = files.folder() / "whole"},
                  {.name = "m2", .bytes = 8, .view = BufferView{"m1", 4096}},
                  {.name = "m3",
                   .bytes = 17,
                   .contents = files.folder() / "before",
                   .result = files.folder() / "after"}}};
  for (DeviceContext* context : {&Context(), static_cast<DeviceContext*>(nullptr)}) {
    const ScratchDirectory output;
    DescribeCaptured("k", captured, context).WriteTo(output.path());
    const Description description = ReadDescription(output.path() / "k.toml");
    EXPECT_EQ(description.buffers.back().name, context != nullptr ? "out" : "argument4") << description.text;
    EXPECT_EQ(fs::status(description.file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_TRUE(Verify(ResolveFirst(description)).is_checked) << description.text;
  }
}

}  // namespace
}  // namespace clgauge::test

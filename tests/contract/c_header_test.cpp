// A real program that has the header makes the choices that Choose() makes, and launches as it says.
#include "contract/text/c_header.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "tests/contract/random_terms.h"

namespace clgauge::contract {
namespace {

constexpr std::size_t kTiers = 6;

// Each kernel writes which it is, what it was added, and its launch. The comment must survive as a C string.
constexpr const char* kKernels = R"(// é "quotes" \n ??/ */
#define SIZES(d) out[3 + d] = get_global_size(d); out[6 + d] = get_global_offset(d);
#define TELL(tier, added) out[0] = tier; out[1] = added; out[2] = get_work_dim(); \
  SIZES(0) SIZES(1) SIZES(2)
#define TIER(t) kernel void k##t(global int* out, global int* in, int n, uint m, int added) { TELL(t, added) }
kernel void k(global int* out, global int* in, int n, uint m) { TELL(-1, FACTOR * n) }
#ifndef CLGAUGE_ORIGINAL_ONLY
constant char only_for_this_factor[FACTOR == 1 ? 1 : -1] = {0};
TIER(0) TIER(1) TIER(2) TIER(3) TIER(4) TIER(5)
#endif
)";

constexpr const char* kHost = R"(#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <stdio.h>
#ifndef NAME_ONLY
#include "k_tuned.h"
#else
#include <CL/cl.h>
#endif
int main(int count, char** words) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
#ifdef NAME_ONLY
  char name[256];
  (void)count, (void)words;
  return clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL) || puts(name) < 0;
#else
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem out = clCreateBuffer(context, 0, 64, NULL, NULL), other = clCreateBuffer(context, 0, 64, NULL, NULL);
  const cl_buffer_region all = {0, 64};
  cl_mem part = clCreateSubBuffer(out, 0, CL_BUFFER_CREATE_TYPE_REGION, &all, NULL);
  k_tuned kernel;
  if (k_tuned_create(&kernel, context, device, words[1])) return 1;
  for (int word = 2; word < count; ++word) {
    size_t g[3], l[3], o[3];
    unsigned dimensions, m;
    int n, overlaps, told[9];
    sscanf(words[word], "%u %zu %zu %zu %zu %zu %zu %zu %zu %zu %d %u %d", &dimensions, g, g + 1, g + 2, l, l + 1, l + 2,
           o, o + 1, o + 2, &n, &m, &overlaps);
    if (k_tuned_enqueue(&kernel, queue, dimensions, o, g, l[0] ? l : NULL, out, overlaps ? part : other, n, m, 0, NULL, NULL)) return 2;
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof told, told, 0, NULL, NULL);
    for (int i = 0; i < 9; ++i) printf("%d%c", told[i], i < 8 ? ' ' : '\n');
  }
  k_tuned_release(&kernel);
  return 0;
#endif
}
)";

class Header : public testing::Test {
 protected:
  Header() {
    ReplaceFile(folder_.path() / "host.c", kHost);
    Compile({"cc", "-DNAME_ONLY"});
    contract_.identity = IdentityOf("", {}, "-DFACTOR=1", Trim(Run({"./host"})), "");
    for (std::size_t tier = 0; tier < kTiers; ++tier)
      contract_.tiers.push_back({fmt::format("k{}", tier), random_.Terms()});
    ReplaceFile(folder_.path() / "k_tuned.h", CHeader(contract_, "k_tuned"));
  }

  std::string Run(const std::vector<std::string>& words) const {
    const Completed run = RunCommand({words, folder_.path()});
    EXPECT_TRUE(run.exit.ok()) << run.exit.Describe() << run.err;
    return run.out;
  }

  void Compile(std::vector<std::string> words) const {
    words.insert(words.end(), {"-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", "host.c", "-o",
                               "host", "-lOpenCL"});
    Run(words);
  }

  // Returns how many ran tuned.
  std::size_t ExpectChoices(const std::string& options, int factor, int launches) {
    std::vector<std::string> words{"./host", options};
    std::string wanted;
    std::size_t tuned = 0;
    for (int draw = 0; draw < launches; ++draw) {
      const test::RandomCall launch = random_.Call();
      const std::vector<CallArgument> arguments = launch.Arguments();
      const std::optional<Choice> choice =
          factor == 1 ? Choose(contract_, {launch.range, arguments}) : std::nullopt;
      tuned += choice ? 1 : 0;
      NdRange range = choice ? choice->dispatch.range : launch.range;
      std::fill(range.global.begin() + static_cast<std::ptrdiff_t>(range.dimensions), range.global.end(), 1);
      wanted += fmt::format("{} {} {} {} {}\n", choice ? static_cast<int>(choice->tier) : -1,
                            choice ? choice->dispatch.values[0] : factor * launch.n, range.dimensions,
                            fmt::join(range.global, " "), fmt::join(range.offset, " "));
      words.push_back(fmt::format("{} {} {} {} {} {} {:d}", launch.range.dimensions,
                                  fmt::join(launch.range.global, " "), fmt::join(launch.range.local, " "),
                                  fmt::join(launch.range.offset, " "), launch.n, launch.m, launch.overlaps));
    }
    EXPECT_EQ(Run(words), wanted);
    return tuned;
  }

  ScratchDirectory folder_;
  test::RandomTerms random_{3};
  Contract contract_{.kernel = "k", .parameters = test::RandomTerms::Parameters(), .source = kKernels};
};

TEST_F(Header, ChoosesAsTheContractDoesInC) {
  Compile({"cc", "-std=c99"});
  EXPECT_GT(ExpectChoices(" -I somewhere  -DFACTOR=1", 1, 40), 10);
}

TEST_F(Header, RunsTheOriginalWithOtherOptionsInCpp) {
  Compile({"c++", "-std=c++11", "-x", "c++"});
  ExpectChoices("-DFACTOR=2", 2, 3);
}

}  // namespace
}  // namespace clgauge::contract

// Each rewrite keeps the result of generated kernels. --gtest_random_seed=N draws other ones.
#include <ostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "tests/rewrites/bench.h"
#include "tests/rewrites/kernel_generator.h"

namespace clgauge::test {
namespace {

using Kind = KernelGenerator::Kind;

constexpr std::size_t kKernels = 4;  // that are rewritten and run, for each test
constexpr int kMostDraws = 200;

struct Stack {
  std::string name;
  Kind kind = Kind::kAnything;
  std::vector<Rewrite> rewrites;  // the last must apply
};

void PrintTo(const Stack& stack, std::ostream* out) { *out << stack.name; }

class RewriteProperty : public testing::TestWithParam<Stack> {
 protected:
  // Tries a random variant of each rewrite. Says whether the last applied.
  bool Apply(Workload& workload, const std::string& kernel) {
    bool applied = false;
    for (const Rewrite rewrite : GetParam().rewrites) {
      const DeviceType type = random_() % 2 == 0 ? DeviceType::kCpu : DeviceType::kGpu;
      const analysis::Experiments variants = bench_.Variants(rewrite, workload, kernel, type);
      try {
        workload = variants.at(random_() % variants.size()).apply(workload).workload;
        applied = true;
      } catch (const Unsupported&) {
        applied = false;
      }
    }
    return applied;
  }

  Bench bench_;
  std::mt19937 random_{static_cast<unsigned>(GTEST_FLAG_GET(random_seed) + Hash(GetParam().name))};
};

TEST_P(RewriteProperty, KeepsTheResult) {
  KernelGenerator generator(static_cast<unsigned>(random_()));
  // A build is slow, so all kernels share two programs.
  std::vector<std::pair<Workload, Workload>> pairs;
  std::string before = kPrelude;
  std::string after = kPrelude;
  for (int draw = 0; draw < kMostDraws && pairs.size() < kKernels; ++draw) {
    const std::string name = fmt::format("k{}", pairs.size());
    const std::string kernel = generator.Kernel(name, GetParam().kind);
    const Workload original =
        Bench::WorkloadOf(kPrelude + kernel, {name}, {.global = {24, 8}, .local = {8, 4}});
    Workload rewritten = original;
    if (!Apply(rewritten, name)) continue;
    before += kernel;
    after += Bench::TextOf(rewritten).substr(kPrelude.size());
    pairs.emplace_back(original, rewritten);
  }
  ASSERT_EQ(pairs.size(), kKernels) << "the rewrite declines nearly everything";
  for (auto& [original, rewritten] : pairs) {
    SCOPED_TRACE(Bench::TextOf(original) + "became\n" + Bench::TextOf(rewritten));
    const std::string kernel = analysis::LaunchesOf(original).front()->kernel;
    original.procedure.program.texts["k.cl"] = before;
    rewritten.procedure.program.texts["k.cl"] = after;
    EXPECT_TRUE(bench_.Run(original, kernel) == bench_.Run(rewritten, kernel));
  }
}

using analysis::ChooseLocalSizes, analysis::CoarsenWorkItems, analysis::FixArguments, analysis::GatherAtomics,
    analysis::KeepSumsInRegisters, analysis::MovePrivateArrays, analysis::MultiplyPowers,
    analysis::PadLocalArrays, analysis::RestrictPointers, analysis::ShareSums, analysis::SwapDimensions,
    analysis::UnrollLoops;

INSTANTIATE_TEST_SUITE_P(
    Generated, RewriteProperty,
    testing::Values(
        Stack{"sums_in_registers", Kind::kAnything, {KeepSumsInRegisters}},
        Stack{"restrict_and_swap", Kind::kAnything, {RestrictPointers, SwapDimensions}},
        Stack{"swap_with_tiles", Kind::kTile, {SwapDimensions}},
        Stack{"multiply_powers", Kind::kAnything, {MultiplyPowers}},
        Stack{"pad_local_arrays", Kind::kTile, {PadLocalArrays}},
        Stack{"move_private_arrays", Kind::kAnything, {MovePrivateArrays}},
        Stack{"gather_atomics", Kind::kAnything, {GatherAtomics}},
        Stack{"share_sums", Kind::kSum, {ShareSums}}, Stack{"coarsen", Kind::kAnything, {CoarsenWorkItems}},
        Stack{"coarsen_with_sums", Kind::kSum, {MultiplyPowers, KeepSumsInRegisters, CoarsenWorkItems}},
        Stack{"local_size", Kind::kAnything, {ChooseLocalSizes}},
        Stack{"unroll_and_constants", Kind::kAnything, {UnrollLoops, FixArguments}},
        Stack{"all",
              Kind::kAnything,
              {MultiplyPowers, KeepSumsInRegisters, RestrictPointers, SwapDimensions, CoarsenWorkItems,
               ChooseLocalSizes, MovePrivateArrays, GatherAtomics, UnrollLoops, FixArguments}}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace clgauge::test

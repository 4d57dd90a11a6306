// For generated kernels and any launch that meets a rewrite's terms, the rewritten kernel leaves every buffer
// as the original does. --gtest_random_seed=N draws other kernels.
#include <array>
#include <optional>
#include <ostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "description/through_contract.h"
#include "description/wording.h"
#include "tests/rewrites/bench.h"
#include "tests/rewrites/kernel_generator.h"
#include "tests/rewrites/spellings.h"

namespace clgauge::test {
namespace {

using Kind = KernelGenerator::Kind;

constexpr int kMostDraws = 200;
constexpr int kKernels = 2;
constexpr int kLaunches = 4;  // of each kernel, beside the one that it was rewritten for
const Launch kSeen{.global = {48, 8}, .local = {16, 4}};

struct Stack {
  std::string name;
  Kind kind = Kind::kAnything;
  DeviceType device = DeviceType::kGpu;
  std::vector<Rewrite> rewrites;  // the last must apply
  std::string variant;            // what the last one's name must contain
  spellings::Bodies bodies;       // in place of generated kernels
  Launch seen = kSeen;
};

void PrintTo(const Stack& stack, std::ostream* out) { *out << stack.name; }

class RewriteProperty : public testing::TestWithParam<Stack> {
 protected:
  std::size_t Below(std::size_t end) { return random_() % end; }

  // Tries a random variant of each rewrite. Nothing unless the last applies.
  std::optional<contract::Terms> Apply(Workload& workload) {
    contract::Terms terms;
    for (const Rewrite& rewrite : GetParam().rewrites) {
      const bool is_last = &rewrite == &GetParam().rewrites.back();
      analysis::Experiments variants = bench_.Variants(rewrite, workload, "k", GetParam().device);
      std::erase_if(variants, [&](const analysis::Experiment& one) {
        return is_last && one.name.find(GetParam().variant) == std::string::npos;
      });
      try {
        const analysis::Changed change = variants.at(Below(variants.size())).apply(workload);
        workload = change.workload;
        terms = Compose(terms, change.terms);
      } catch (const Unsupported&) {
        if (is_last) return std::nullopt;
      }
    }
    return terms;
  }

  Launch OtherLaunch(Launch launch) {
    if (GetParam().kind != Kind::kTile && Below(2) == 0) launch.local = {1, 1};
    launch.global = {launch.local[0] * (1 + Below(56 / launch.local[0])),
                     launch.local[1] * (1 + Below(16 / launch.local[1]))};
    if (Below(2) == 0) launch.offset = {Below(8), Below(8)};
    if (Below(4) > 0) launch.arguments[3] = Int(1 + Below(9));
    if (Below(4) == 0) launch.arguments[4] = "out";
    return launch;
  }

  // Says whether the launch meets the terms.
  bool ExpectSame(Workload original, Workload rewritten, const contract::Terms& terms, const Launch& launch) {
    const auto dispatch = contract::Apply(terms, DescribedCall(launch, original.AllBuffers()).get());
    if (!dispatch) return false;
    *analysis::LaunchesOf(original).front() = *analysis::LaunchesOf(rewritten).front() = launch;
    Redirect(terms.rule, *dispatch, *analysis::LaunchesOf(rewritten).front());
    EXPECT_TRUE(bench_.Run(original, "k") == bench_.Run(rewritten, "k"))
        << fmt::format("global {}, local {}, offset {}, n {}", launch.global, launch.local, launch.offset,
                       static_cast<int>(std::get<Scalar>(launch.arguments[3]).bytes[0]));
    return true;
  }

  Bench bench_;
  std::mt19937 random_{static_cast<unsigned>(GTEST_FLAG_GET(random_seed) + Hash(GetParam().name))};
};

TEST_P(RewriteProperty, KeepsTheResultOfAnyLaunch) {
  KernelGenerator generator(static_cast<unsigned>(random_()));
  int wanted = kKernels;
  int other_launches = 0;
  for (int draw = 0; draw < kMostDraws && wanted > 0; ++draw) {
    Workload original = Bench::WorkloadOf(kPrelude + generator.Kernel("k", GetParam().kind), {"k"}, kSeen);
    const std::size_t versions = bench_.device().is_simulator ? 2 : 3;  // Oclgrind has no generic pointers
    const char* generic = HasWord(bench_.device().features, "__opencl_c_generic_address_space")
                              ? "-cl-std=CL3.0"
                              : "-cl-std=CL2.0";
    original.procedure.program.options = std::array{"", "-cl-std=CL1.1", generic}.at(Below(versions));
    SCOPED_TRACE(Bench::TextOf(original).substr(kPrelude.size()));
    Workload rewritten = original;
    const std::optional<contract::Terms> terms = Apply(rewritten);
    if (!terms) continue;
    --wanted;
    SCOPED_TRACE("became\n" + Bench::TextOf(rewritten).substr(kPrelude.size()));
    const Launch seen = *analysis::LaunchesOf(original).front();
    EXPECT_TRUE(ExpectSame(original, rewritten, *terms, seen));
    for (int met = 0, tries = 0; met < kLaunches && tries < kMostDraws && !HasFailure(); ++tries) {
      if (!ExpectSame(original, rewritten, *terms, OtherLaunch(seen))) continue;
      ++met;
      ++other_launches;
    }
    if (HasFailure()) return;
  }
  EXPECT_EQ(wanted, 0) << "the rewrite declines nearly everything";
  EXPECT_GE(other_launches, kLaunches) << "its terms admit hardly another launch";
}

using namespace analysis;  // NOLINT(google-build-using-namespace): the table names every rewrite
constexpr DeviceType kCpu = DeviceType::kCpu;
constexpr DeviceType kGpu = DeviceType::kGpu;

INSTANTIATE_TEST_SUITE_P(
    Generated, RewriteProperty,
    testing::ValuesIn(std::vector<Stack>{
        {"sums_in_registers", Kind::kAnything, kGpu, {KeepSumsInRegisters}},
        {"restrict_and_swap", Kind::kAnything, kGpu, {RestrictPointers, SwapDimensions}},
        {"swap_with_tiles", Kind::kTile, kGpu, {SwapDimensions}},
        {"multiply_powers", Kind::kAnything, kGpu, {MultiplyPowers}},
        {"pad_local_arrays", Kind::kTile, kGpu, {PadLocalArrays}},
        {"move_private_arrays", Kind::kAnything, kGpu, {MovePrivateArrays}},
        {"gather_atomics", Kind::kAnything, kGpu, {GatherAtomics}},
        {"share_sums", Kind::kSum, kGpu, {ShareSums}},
        {"coarsen", Kind::kAnything, kGpu, {CoarsenWorkItems}, "coarsen"},
        {"coarsen_products", Kind::kProduct, kGpu, {CoarsenWorkItems}, "coarsen"},
        {"merge_groups", Kind::kTile, kGpu, {WorkInTiles}, "merge_groups_2x1"},
        {"shrink_groups", Kind::kTile, kGpu, {MergeGroups}, "shrink_groups_2"},
        {"local_size", Kind::kAnything, kGpu, {ChooseLocalSizes}},
        {"constants_and_unroll", Kind::kAnything, kGpu, {FixArguments, UnrollLoops}, "unroll_loops"},
        {"constants_and_unroll_all", Kind::kAnything, kGpu, {FixArguments, UnrollLoops}, "unroll_all"},
        {"reciprocals", Kind::kAnything, kGpu, {DivideByMultiplying}},
        {"narrow_indices", Kind::kProduct, kGpu, {NarrowIndices}},
        {"binary_search", Kind::kSearch, kGpu, {SearchByHalves}},
        {"binary_search_on_cpu", Kind::kSearch, kCpu, {SearchByHalves, CoarsenWorkItems}, "whole_group"},
        {"vectors", Kind::kAnything, kCpu, {CoarsenWorkItems}, "vectors"},
        {"vectors_packed", Kind::kProduct, kCpu, {CoarsenWorkItems}, "packed"},
        {"vector_sums", Kind::kSum, kCpu, {CoarsenWorkItems}, "vector_sums"},
        {"whole_group", Kind::kTile, kCpu, {CoarsenWorkItems}, "whole_group"},
        {"all",
         Kind::kAnything,
         kGpu,
         {MultiplyPowers, FixArguments, KeepSumsInRegisters, RestrictPointers, SwapDimensions,
          CoarsenWorkItems, ChooseLocalSizes, MovePrivateArrays, GatherAtomics}}}),
    testing::PrintToStringParamName());

// For the schedules that want a kernel of a certain kind.
class SpellingProperty : public RewriteProperty {
 protected:
  Launch OtherOf(const Launch& seen) {
    if (seen.global.size() > 1) return OtherLaunch(seen);
    Launch launch = seen;
    launch.global = {seen.local[0] * (1 + Below(7))};
    if (Below(2) == 0) launch.offset = {Below(9)};
    launch.arguments[3] = Int(1 + Below(9));
    return launch;
  }

  void ExpectTaken(const std::string& body) {
    constexpr int kMostVariants = 12;
    const std::string text =
        fmt::format("{}kernel void k({}) {{\n  int i = get_global_id(0), j = get_global_id(1);\n  {}\n}}\n",
                    kPrelude, kParameters, body);
    const Workload original = Bench::WorkloadOf(text, {"k"}, GetParam().seen);
    Workload rewritten;
    std::optional<contract::Terms> terms;
    for (int tries = 0; !terms && tries < kMostVariants; ++tries) terms = Apply(rewritten = original);
    if (!terms) FAIL() << "declined: " << body;
    SCOPED_TRACE(body + "\nbecame\n" + Bench::TextOf(rewritten).substr(kPrelude.size()));
    const Launch seen = *analysis::LaunchesOf(original).front();
    EXPECT_TRUE(ExpectSame(original, rewritten, *terms, seen));
    int met = 0;
    for (int tries = 0; met < kLaunches && tries < kMostDraws; ++tries)
      met += static_cast<int>(ExpectSame(original, rewritten, *terms, OtherOf(seen)));
    EXPECT_EQ(met, kLaunches) << "its terms admit hardly another launch";
  }
};

TEST_P(SpellingProperty, IsTakenAndKeepsTheResultOfAnyLaunch) {
  for (const std::string& body : GetParam().bodies) ExpectTaken(body);
}

const Launch kRow{.global = {240}, .local = {48}};
const Launch kLongRow{.global = {297}, .local = {99}};
constexpr Kind kAny = Kind::kAnything;

INSTANTIATE_TEST_SUITE_P(
    Generated, SpellingProperty,
    testing::ValuesIn(std::vector<Stack>{
        {"tile_loop", kAny, kGpu, {WorkInTiles}, "tile_loop_2x2", spellings::kProducts},
        {"tile_loop_wide", kAny, kGpu, {WorkInTiles}, "4x4_in_16x16_by_16_wide", {spellings::kProducts[0]}},
        {"tile_loop_flat", kAny, kGpu, {WorkInTiles}, "tile_loop_2x2", spellings::kFlatProducts, kRow},
        {"tile_loop_table", kAny, kGpu, {WorkInTiles}, "tile_loop_2x1", spellings::kTables, kRow},
        {"halo", kAny, kGpu, {WorkInTiles}, "halo_4x2", spellings::kStencils},
        {"halo_of_image", kAny, kGpu, {WorkInTiles}, "halo_1x4", spellings::kImageFilters},
        {"halo_of_image_wide", kAny, kGpu, {WorkInTiles}, "halo_4x2", {spellings::kImageFilters[1]}},
        {"vectors_at_edges", kAny, kCpu, {CoarsenWorkItems}, "vectors_16x1x1", spellings::kClamps},
        {"halo_in_row", kAny, kGpu, {WorkInTiles}, "halo_4x1", spellings::kFilters, kRow},
        {"widen", kAny, kGpu, {WorkInTiles}, "widen_4x2", spellings::kAdjacent},
        {"merge_groups", Kind::kTile, kGpu, {WorkInTiles}, "merge_groups_2x2", spellings::kGroups},
        {"shrink_groups", Kind::kTile, kGpu, {MergeGroups}, "shrink_groups_2", spellings::kGroups},
        {"shrink_groups_in_row",
         Kind::kTile,
         kGpu,
         {MergeGroups},
         "shrink_groups_2",
         spellings::kLongGroups,
         kLongRow},
        {"unroll_all", Kind::kTile, kGpu, {UnrollLoops}, "unroll_all", spellings::kLongGroups, kLongRow},
        {"combine_atomics", kAny, kGpu, {CombineAtomics}, "atomics_16", spellings::kAtomics},
        {"reduce_in_group", kAny, kGpu, {ReduceInGroups}, "", spellings::kGroupSums, kRow},
        {"unstride", kAny, kGpu, {UnstrideLoop}, "", spellings::kStrides, kRow}}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace clgauge::test

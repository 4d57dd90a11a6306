// Where a rewrite would change the result it declines, though it takes a kernel that differs in that alone.
#include <optional>
#include <ostream>
#include <string>

#include <gmock/gmock.h>

#include "analysis/experiments/ablate.h"
#include "source/ablations.h"
#include "tests/rewrites/bench.h"

namespace clgauge::test {
namespace {

using testing::HasSubstr;

const std::string kHelpers = R"(
size_t own_id(void) { return get_global_id(0); }
size_t place_in_group(void) { return get_local_id(0); }
void meet(void) { barrier(CLK_GLOBAL_MEM_FENCE); }
uint peek(global uint* buffer) { return buffer[0]; }
void clear(global uint* buffer) { buffer[0] = 0; }
constant uint table[2] = {1, 2};
#define SQUARE_LESS_SELF(x) (-x + pow(x, 2.0f))
#define SQUARE_AND_ONE(x) (1 + pow(x, 2.0f))
#define ID(d) (int)get_global_id(d) % 1024
#define HALF 0.5
)";

const Launch kShape{.global = {64, 4}, .local = {32, 2}};

Workload WorkloadOf(const std::string& body, const Launch& shape = kShape) {
  return Bench::WorkloadOf(
      fmt::format("{}kernel void k({}) {{\n  int i = get_global_id(1) * 64 + get_global_id(0);\n  {}\n}}\n",
                  kHelpers, kParameters, body),
      {"k"}, shape);
}

std::optional<analysis::Changed> Apply(Bench& bench, const Rewrite& rewrite, const Workload& workload,
                                       std::size_t variant = 0) {
  try {
    return bench.Variants(rewrite, workload, "k", DeviceType::kGpu).at(variant).apply(workload);
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

struct Hazard {
  std::string name;
  Rewrite rewrite;
  std::string body;  // with an @ for one of these two
  std::string safe;
  std::string unsafe;
  std::size_t variant = 0;
};

void PrintTo(const Hazard& hazard, std::ostream* out) { *out << hazard.name; }

class RewriteHazard : public testing::TestWithParam<Hazard> {};

TEST_P(RewriteHazard, IsDeclined) {
  const Hazard& hazard = GetParam();
  Bench bench;
  const auto applies = [&](const std::string& part) {
    std::string body = hazard.body;
    return Apply(bench, hazard.rewrite, WorkloadOf(body.replace(body.find('@'), 1, part)), hazard.variant)
        .has_value();
  };
  EXPECT_TRUE(applies(hazard.safe));
  EXPECT_FALSE(applies(hazard.unsafe));
}

// What would mislead an edit of the text, and the loop nest sees through.
class RewritePitfall : public testing::TestWithParam<Hazard> {};

TEST_P(RewritePitfall, KeepsTheResult) {
  const Hazard& pitfall = GetParam();
  Bench bench;
  std::string body = pitfall.body;
  const Workload original = WorkloadOf(body.replace(body.find('@'), 1, pitfall.unsafe));
  const Workload rewritten = Apply(bench, pitfall.rewrite, original, pitfall.variant).value().workload;
  EXPECT_EQ(bench.Run(rewritten, "k"), bench.Run(original, "k")) << Bench::TextOf(rewritten);
}

// The variants of a rewrite whose names begin so.
Rewrite Only(const Rewrite& rewrite, const std::string& prefix) {
  return [rewrite, prefix](const analysis::Subject& subject) {
    analysis::Experiments variants = rewrite(subject);
    std::erase_if(variants, [&](const analysis::Experiment& one) { return !one.name.starts_with(prefix); });
    return variants;
  };
}

const Rewrite kSmallTiles = Only(analysis::WorkInTiles, "tile_loop_2x2");
const std::string kLockstep =
    "@ local uint t[32]; for (int k = 0; k < n; k++) t[k] = 1; for (int k = 0; k < 4; k++) out[i] += t[k];";
const std::string kUpdate = "for (int k = 0; k < n; k++) { out[i] += in[k]; @ }";
const std::string kSum = "uint sum = 0; for (int k = 0; k < 99; k++) { sum += in[k]; @ } out[i] = sum;";
const std::string kBeforeSum = "@ uint sum = 0; for (int k = 0; k < 99; k++) sum += in[k]; out[i] = sum;";
const std::string kTile =
    "local uint tile[2][32]; tile[get_local_id(1)][get_local_id(0)] = i; barrier(CLK_LOCAL_MEM_FENCE); "
    "out[i] = @;";

INSTANTIATE_TEST_SUITE_P(
    Examples, RewriteHazard,
    testing::Values(
        Hazard{"sum_barrier", analysis::KeepSumsInRegisters, kUpdate, "", "meet();"},
        Hazard{"sum_other_index", analysis::KeepSumsInRegisters, kUpdate, "bins[k] = in[k];",
               "bins[k] = out[k];"},
        Hazard{"sum_other_pointer", analysis::KeepSumsInRegisters, kUpdate,
               "global uint* p = in; bins[k] = *p;", "global uint* p = n > 1 ? in : out; bins[k] = *p;"},
        Hazard{"sum_read_by_helper", analysis::KeepSumsInRegisters, kUpdate, "bins[k] = peek(in);",
               "bins[k] = peek(&out[i]);"},
        Hazard{"sum_moving_index", analysis::KeepSumsInRegisters, kUpdate, "", "i++;"},
        Hazard{"sum_of_another_owner", analysis::KeepSumsInRegisters, "for (int k = 0; k < n; k++) @",
               "out[i] += k;", "if (i == 0) out[0] += k;"},
        Hazard{"sum_offset_first", analysis::KeepSumsInRegisters,
               "global uint* p = bins[0] + @; for (int k = 0; k < n; k++) out[i] += p[k];", "in", "out"},
        Hazard{"restrict_global_barrier", analysis::RestrictPointers, "out[i] = in[i]; @",
               "barrier(CLK_LOCAL_MEM_FENCE);", "meet();"},
        Hazard{"swap_variable_dimension", analysis::SwapDimensions, "out[i] = get_global_id(@);", "1",
               "n & 1"},
        Hazard{"swap_warp_synchronous", analysis::SwapDimensions,
               "@ local uint t[32]; t[get_local_id(0)] = 1; out[i] = t[0];", "", "volatile"},
        Hazard{"unroll_lockstep", Only(analysis::UnrollLoops, "unroll_loops"), kLockstep, "", "volatile"},
        Hazard{"unroll_all_lockstep", Only(analysis::UnrollLoops, "unroll_all"), kLockstep, "", "volatile"},
        Hazard{"constants_lockstep", analysis::FixArguments, kLockstep, "", "volatile"},
        Hazard{"tile_of_written_buffer", kSmallTiles,
               "uint s = 0; for (int k = 0; k < 40; k++) s += in[get_global_id(1) + k] * @[get_global_id(0) "
               "+ k * 99]; out[i] = s;",
               "mine", "out"},
        Hazard{"tile_divides_by_what_it_reads", kSmallTiles,
               "uint s = 0; for (int k = 0; k < 40; k++) s += in[get_global_id(1) + k] @ in[get_global_id(0) "
               "+ k]; out[i] = s;",
               "*", "/"},
        Hazard{"halo_beyond_an_image", Only(analysis::WorkInTiles, "tile_with_halo"),
               "const sampler_t s = @ | CLK_FILTER_NEAREST; for (int k = 0; k < 3; k++) sums[i] += "
               "read_imagef(picture, s, "
               "(float2)((int)get_global_id(0) + k, get_global_id(1))).x;",
               "CLK_ADDRESS_CLAMP", "CLK_ADDRESS_NONE"},
        Hazard{"combine_used_result", analysis::CombineAtomics, "@ atomic_inc(bins);", "", "out[i] ="},
        Hazard{"combine_mixed_atomics", analysis::CombineAtomics, "atomic_inc(bins); @(bins, i);",
               "atomic_add", "atomic_max"},
        Hazard{"coarsen_lock", analysis::CoarsenWorkItems,
               "uint old = bins[0]; while (atomic_cmpxchg(bins, @, old + 1) != old) old = bins[0];", "old",
               "0"},
        Hazard{"coarsen_polling", analysis::CoarsenWorkItems,
               "@ global uint* flag = bins; while (*flag == 0) {} out[i] = 1;", "", "volatile"},
        Hazard{"coarsen_fence", analysis::CoarsenWorkItems, "out[i] = 1; @ bins[0] = 1;", "",
               "mem_fence(CLK_GLOBAL_MEM_FENCE);"},
        Hazard{"coarsen_neighbour", analysis::CoarsenWorkItems, "out[i] = @[i + 1];", "in", "out"},
        Hazard{"coarsen_goto", analysis::CoarsenWorkItems, "@ out[i] = 1;", "", "goto end; end:"},
        Hazard{"search_of_written_table", analysis::SearchByHalves,
               "int k = 0; while (k < n && in[k] < i) k++; @[i] = k;", "out", "in"},
        Hazard{"search_past_the_end", analysis::SearchByHalves,
               "int k = 0; while (k < @ && bins[k] < i) k++; out[i] = k;", "n", "2 * n"},
        Hazard{"search_with_work", analysis::SearchByHalves,
               "for (int k = 0; k < n; k++) { @ if (in[k] > i) { out[i] += k; break; } }", "", "out[i]++;"},
        Hazard{"coarsen_barrier", analysis::CoarsenWorkItems, kSum, "", "meet();"},
        Hazard{"share_barrier", analysis::ShareSums, kBeforeSum, "", "meet();"},
        Hazard{"share_earlier_store", analysis::ShareSums, kBeforeSum, "", "out[i] += 1;"},
        Hazard{"share_running_sum", analysis::ShareSums, kSum, "sum += k;", "sum += sum;"},
        Hazard{"share_truncating_sum", analysis::ShareSums, kSum, "sum += 1;", "sum += 0.5f;"},
        Hazard{"pad_flat_view", analysis::PadLocalArrays, kTile, "tile[1][3]", "((local uint*)tile)[35]"},
        Hazard{"pad_vector_load", analysis::PadLocalArrays, kTile, "tile[0][30]",
               "vload4(0, &tile[0][30]).w"},
        Hazard{"atomic_value_used", analysis::GatherAtomics, "@ atomic_inc(&bins[i & 7]);", "", "out[i] ="},
        Hazard{"atomic_buffer_read", analysis::GatherAtomics, "atomic_inc(bins + (i & 7)); out[i] = @[0];",
               "in", "bins"},
        Hazard{"power_with_effect", analysis::MultiplyPowers, "float x = i; out[i] = pow(@, 2.0f);", "x",
               "x++"},
        Hazard{"power_not_whole", analysis::MultiplyPowers, "out[i] = pow((float)i, @);", "2.0f", "2.5f"},
        Hazard{"power_of_bool", analysis::MultiplyPowers, "@ e = 2; out[i] = pow((float)i, (float)e);", "int",
               "bool"},
        Hazard{"macro_joins_tokens", analysis::MultiplyPowers, "float x = i; out[i] = SQUARE_LESS_SELF(@);",
               "x", "-x"},
        Hazard{"literal_for_conversion", analysis::UseFloatLiterals, "out[i] = @(in[i] * 0.1);", "(float)",
               "convert_uint"},
        Hazard{"literal_for_double", analysis::UseFloatLiterals, "@ x = i * 0.1; out[i] = as_uint((float)x);",
               "float", "double"},
        Hazard{"literal_for_integer", analysis::UseFloatLiterals, "@ x = in[i] * 0.1; out[i] = x;", "float",
               "uint"}),
    testing::PrintToStringParamName());

INSTANTIATE_TEST_SUITE_P(
    Examples, RewritePitfall,
    testing::Values(
        Hazard{"constant_modified", analysis::FixArguments, "@ out[i] = in[i] / n;", "", "n += i;"},
        Hazard{"sum_early_return", analysis::KeepSumsInRegisters, kUpdate, "", "if (in[k] == 7) return;"},
        Hazard{"sum_case_after_store", analysis::KeepSumsInRegisters,
               "switch (i & 1) { case 0:; out[i] = 0; @; for (int k = 0; k < n; k++) if (k) out[i] += 1; }",
               "", "case 1:"},
        Hazard{"swap_id_in_helper", analysis::SwapDimensions, "out[i] = @;", "get_global_id(0)", "own_id()"},
        Hazard{"coarsen_id_in_helper", analysis::CoarsenWorkItems, "out[i] = @;", "get_global_id(0)",
               "own_id()"},
        Hazard{"coarsen_return_in_loop", analysis::CoarsenWorkItems, kSum, "if (sum == i) break;",
               "if (sum == i) return;"},
        Hazard{"coarsen_private_pointer", analysis::CoarsenWorkItems, "uint v = 0; @ out[i] = v;", "v = i;",
               "uint* p = &v; *p = i;"},
        Hazard{"local_size_in_helper", analysis::ChooseLocalSizes, "out[i] = @;", "own_id()",
               "place_in_group()"},
        Hazard{"share_id_in_helper", analysis::ShareSums, kBeforeSum, "i += 1;", "i += own_id();"},
        Hazard{"share_early_return", analysis::ShareSums, kBeforeSum, "if (i >= 256) return;",
               "if (i >= 250) return;", 3},
        Hazard{"share_store_on_bypass", analysis::ShareSums,
               "uint sum = 0; if (i < @) for (int k = 0; k < 99; k++) sum += in[k]; out[i] += sum + 1;",
               "256", "250"},
        Hazard{"share_store_in_else", analysis::ShareSums,
               "if (i < 250) { uint sum = 0; for (int k = 0; k < 99; k++) sum += in[k]; out[i] = sum; } @",
               "", "else out[i] += 1;"},
        Hazard{"share_fractional_start", analysis::ShareSums,
               "uint sum = 0; for (int k = @; k < 99; k++) sum += in[k & 7]; out[i] = sum;", "n - 6",
               "n - 5.5f"},
        Hazard{"private_array_pointer", analysis::MovePrivateArrays,
               "uint a[8] = {0}; a[i & 7] = 1; out[i] = @;", "a[1]", "*(a + 1)"},
        Hazard{"private_array_hides_constant", analysis::MovePrivateArrays,
               "out[i] = @[1]; { uint table[8] = {0}; table[i & 7] = 1; out[i] += table[1]; }", "in",
               "table"}),
    testing::PrintToStringParamName());

TEST(Rewrites, LeaveAliasedBuffersAlone) {
  Bench bench;
  Launch aliased = kShape;
  aliased.arguments = {"out", "out", "out", Int(5), "in", "reals", "sums", "picture"};
  Workload in_part = WorkloadOf("for (int k = 0; k < n; k++) out[i] += in[k];");
  EXPECT_THAT(Apply(bench, analysis::KeepSumsInRegisters, in_part).value().terms.conditions,
              testing::Contains(contract::Condition(contract::Disjoint{0, 2})));
  in_part.problem.buffers.at(2).view = BufferView{"in", 0};
  EXPECT_FALSE(Apply(bench, analysis::KeepSumsInRegisters, in_part));
  EXPECT_FALSE(Apply(bench, analysis::KeepSumsInRegisters,
                     WorkloadOf("for (int k = 0; k < n; k++) out[i] += in[k];", aliased)));
  EXPECT_THAT(
      Apply(bench, analysis::RestrictPointers, WorkloadOf("out[i] = in[i];", aliased)).value().summary,
      testing::Not(HasSubstr("out")));
  aliased.arguments = {"bins", "bins", "out", Int(5), "in", "reals", "sums", "picture"};
  EXPECT_FALSE(Apply(bench, analysis::GatherAtomics, WorkloadOf("atomic_inc(&bins[in[0] & 7]);", aliased)));
}

TEST(Rewrites, TestAnInnerLoopWithWhatTheOuterOneKeepsInARegister) {
  Bench bench;
  const Workload original = WorkloadOf(
      "in[i] = 0; in[i] *= 2; for (int r = 0; r < 3; r++) { in[i] += 1; "
      "for (uint k = 0; k < in[i]; k++) out[i * 3 + r] += 1; }");
  const Workload kept = Apply(bench, analysis::KeepSumsInRegisters, original).value().workload;
  EXPECT_EQ(bench.Run(kept, "k"), bench.Run(original, "k"));
}

TEST(Rewrites, KeepAddedWorkItemsFromACallInTheBoundsCheck) {
  Bench bench;
  const Workload original = WorkloadOf("if (i >= 100) return clear(bins); out[i] = 1;", {.global = {100}});
  const Workload padded = Apply(bench, analysis::ChooseLocalSizes, original, 1).value().workload;
  EXPECT_EQ(analysis::LaunchesOf(padded).front()->global[0], 128);
  EXPECT_EQ(bench.Run(padded, "k"), bench.Run(original, "k"));
}

TEST(Rewrites, FixOnlyAnArgumentThatAllLaunchesShare) {
  Bench bench;
  Workload workload = WorkloadOf("out[i] = in[i] / n;");
  workload.procedure.steps.push_back(workload.procedure.steps.front());
  EXPECT_THAT(Apply(bench, analysis::FixArguments, workload).value().terms.conditions,
              testing::Contains(contract::Condition(contract::Equals{contract::SignedArgument(3), 5})));
  analysis::LaunchesOf(workload).back()->arguments[3] = Int(6);
  EXPECT_FALSE(Apply(bench, analysis::FixArguments, workload));
}

TEST(Rewrites, ReachIntoMacros) {
  Bench bench;
  const Workload original =
      WorkloadOf("float x = ID(0) * HALF + 0.25; x = SQUARE_AND_ONE(x); out[i] = rint(16 * x);");
  Workload workload = original;
  for (const Rewrite rewrite :
       {analysis::MultiplyPowers, analysis::UseFloatLiterals, analysis::SwapDimensions}) {
    workload = Apply(bench, rewrite, workload).value().workload;
  }
  EXPECT_TRUE(Bench::TextOf(workload).starts_with(kHelpers));
  EXPECT_EQ(bench.Run(workload, "k"), bench.Run(original, "k"));
}

TEST(Rewrites, PadALocalArgumentAndItsSize) {
  Bench bench;
  const Workload original = Bench::WorkloadOf(
      "kernel void k(global uint* out, local uint* tile) {\n  int l = get_local_id(0);\n  tile[l] = l;\n"
      "  barrier(CLK_LOCAL_MEM_FENCE);\n  out[l] = tile[l % 2 * 32 + l / 2];\n}\n",
      {"k"}, {.global = {64}, .local = {64}, .arguments = {"out", LocalMemory{256}}});
  const Workload padded = Apply(bench, analysis::PadLocalArrays, original, 1).value().workload;
  EXPECT_EQ(std::get<LocalMemory>(analysis::LaunchesOf(padded).front()->arguments[1]).bytes, 264);
  EXPECT_EQ(bench.Run(padded, "k"), bench.Run(original, "k"));
}

TEST(Rewrites, MarkNoBufferRestrictThroughWhichAGroupMayTalk) {
  Bench bench;
  const Workload talking = WorkloadOf("out[i] = in[i]; barrier(CLK_LOCAL_MEM_FENCE); bins[i] = out[i ^ 1];");
  const std::string marked =
      Bench::TextOf(Apply(bench, analysis::RestrictPointers, talking).value().workload);
  EXPECT_THAT(marked, testing::AllOf(HasSubstr("restrict bins"), testing::Not(HasSubstr("restrict out"))));
}

TEST(Rewrites, KeepTheLineEndingsOfTheFile) {
  Bench bench;
  const Workload original = Bench::WorkloadOf(
      "\xef\xbb\xbfkernel void k(global uint* out, const int n) {\r\n\tout[get_global_id(0)] /= n;\r\n}\r\n",
      {"k"}, {.global = {64}, .arguments = {"out", Int(3)}});
  const analysis::Changed change = Apply(bench, analysis::FixArguments, original).value();
  EXPECT_EQ(change.line.value().number, 2);
  EXPECT_THAT(Bench::TextOf(change.workload),
              HasSubstr("\r\n  int n = 3;\r\n  out[get_global_id(0)] /= n;\r\n}\r\n"));
}

// A quotient that is one too small can send a work-item home early, which would pass for a gain.
TEST(WithoutDivisions, KeepsSmallQuotientsAndRemainders) {
  Bench bench;
  const Workload original = WorkloadOf(
      "int a = (int)(in[i] % 999983) - 499991, b = (i % 2 ? 1 : -1) * (1 + i % 7);"
      "uint multiple = i * n;"
      "out[5 * i] = a / b; out[5 * i + 1] = a % b; out[5 * i + 2] = (long)a * n / (long)n;"
      "out[5 * i + 3] = multiple / n; multiple %= n; out[5 * i + 4] = multiple;");
  const auto ablation = [](const analysis::Subject& subject) {
    return analysis::Experiments{analysis::Ablation(subject, source::WithoutDivisions(), "")};
  };
  EXPECT_EQ(bench.Run(Apply(bench, ablation, original).value().workload, "k"), bench.Run(original, "k"));
}

}  // namespace
}  // namespace clgauge::test

// A tuned kernel that is right for the launch that was timed, and wrong for another, does not get through.
#include "analysis/tune/verifier.h"

#include <gmock/gmock.h>

#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "analysis/tune/contracts.h"
#include "description/through_contract.h"
#include "tests/common/program.h"

namespace clgauge::analysis {
namespace {

constexpr std::size_t kSide = 64;

std::string KernelWith(const std::string& body) {
  return "kernel void k(global const float* in, global float* out, int width, int height) {\n"
         "  int x = get_global_id(0), y = get_global_id(1);\n  " +
         body + "\n}\n";
}

const std::string kGuarded =
    "if (x < width && y < height) out[y * width + x] = in[y * width + x] > 1 ? 2 : 3;";

// With bare numbers, as a capture has.
Workload CapturedWith(const std::string& text) {
  Workload workload;
  workload.procedure.program = {.files = {"k.cl"}, .texts = {{"k.cl", text}}};
  const ElementType type = *BuiltInType("float");
  workload.problem.buffers = {{.name = "in",
                               .type = type,
                               .count = kSide * kSide,
                               .contents = std::vector{FieldFill{type.fields.at(""), {"rand(0, 2)"}}}},
                              {.name = "out", .role = Role::kOutput, .type = type, .count = kSide * kSide}};
  workload.procedure.written = {"out"};
  workload.procedure.steps = {Launch{.kernel = "k",
                                     .global = {kSide, kSide},
                                     .local = {4, 4},
                                     .arguments = {"in", "out", Int(kSide), Int(kSide)}}};
  return workload;
}

class Verifying : public testing::Test {
 protected:
  contract::Contract ContractFor(const Workload& original, const std::string& edited,
                                 const contract::Terms& terms = {}) {
    const Workload changed = CapturedWith(edited);
    return ContractsOf(front_end_, worker_.device(), original, {{&changed, {{"k", terms}}}}).at(0);
  }

  std::optional<RowError> Try(const Workload& original, contract::Contract& contract) {
    return Verifier(worker_, front_end_)
        .TryOtherLaunches(original, {.has_time = [] { return true; }}, contract, evidence_);
  }

  bool Passes(const std::string& original_body, const std::string& tuned_body) {
    const Workload original = CapturedWith(KernelWith(original_body));
    contract::Contract contract = ContractFor(original, KernelWith(tuned_body));
    return !Try(original, contract);
  }

  Worker worker_{{}, test::ProgramPath()};
  source::FrontEnd front_end_{worker_.device(), test::ProgramPath().parent_path() / "clgauge-source"};
  Evidence evidence_;
};

TEST_F(Verifying, PassesAKernelThatIsRightAndSaysWhatWasRun) {
  EXPECT_TRUE(Passes(
      kGuarded, "if (x >= width || y >= height) return; int i = y * width + x; out[i] = 3 - (in[i] > 1);"));
  using enum Varied;
  EXPECT_THAT(evidence_.varied, testing::IsSupersetOf({kSizes, kArguments, kOffsets, kGroups, kData}));
  EXPECT_THAT(evidence_.confined, testing::IsEmpty());
}

TEST_F(Verifying, CatchesADroppedBoundsCheck) {
  EXPECT_FALSE(Passes(kGuarded, "out[y * width + x] = in[y * width + x] > 1 ? 2 : 3;"));
}

TEST_F(Verifying, CatchesSwappedDimensions) {
  EXPECT_FALSE(Passes(kGuarded, "int t = x; x = y; y = t; " + kGuarded));
}

TEST_F(Verifying, CatchesAForgottenOffset) {
  EXPECT_FALSE(Passes(kGuarded, "x = get_group_id(0) * get_local_size(0) + get_local_id(0); " + kGuarded));
}

TEST_F(Verifying, CatchesAWrongTie) {
  EXPECT_FALSE(
      Passes(kGuarded, "if (x < width && y < height) out[y * width + x] = in[y * width + x] >= 1 ? 2 : 3;"));
}

TEST_F(Verifying, DoesNotBlameAKernelForALaunchInWhichTheOriginalRaces) {
  EXPECT_TRUE(Passes("out[y * width + x] = x;", "if (x < width) out[y * width + x] = x;"));
}

TEST_F(Verifying, ConfinesATierThatCouldNotBeTriedToTheLaunchesThatWereSeen) {
  const Workload original = CapturedWith(KernelWith(kGuarded));
  contract::Contract contract =
      ContractFor(original, KernelWith(kGuarded), {{contract::AtMost{kSide * kSide, contract::WorkItems()}}});
  ASSERT_FALSE(Try(original, contract));
  EXPECT_THAT(evidence_.confined, testing::ElementsAre("k"));
  Workload same = original;
  EXPECT_EQ(ApplyContracts({contract}, worker_.device(), same), 1);
  Workload larger = original;
  LaunchesOf(larger).front()->global[0] *= 2;
  EXPECT_EQ(ApplyContracts({contract}, worker_.device(), larger), 0);
}

TEST_F(Verifying, CopiesTheHelpersThatChangedAndKeepsTheMeaningOfMacros) {
  const auto program = [](const std::string& value) {
    return "#define ONE 1\nfloat same(float v) { return v; }\nfloat edited(float v) { return " + value +
           "; }\n"
           "float caller(float v) { return edited(same(v)); }\n" +
           KernelWith("out[y * width + x] = caller(ONE);") + "#undef ONE\n#define ONE 2\n";
  };
  const Workload original = CapturedWith(program("2 * v"));
  const contract::Contract contract = ContractFor(original, program("v + v"));
  EXPECT_THAT(contract.source, testing::AllOf(testing::HasSubstr("2 * v"), testing::HasSubstr("caller_tuned"),
                                              testing::Not(testing::HasSubstr("same_tuned"))));
  Workload tuned = original;
  ASSERT_EQ(ApplyContracts({contract}, worker_.device(), tuned), 1);
  EXPECT_FALSE(Verifier(worker_, front_end_).CompareBits(original, tuned));
}

TEST_F(Verifying, LeavesAKernelThatPrintsAlone) {
  EXPECT_NO_THROW(RequireReplaceable(front_end_, CapturedWith(KernelWith(kGuarded)), "k"));
  EXPECT_THROW(RequireReplaceable(front_end_, CapturedWith(KernelWith(R"(printf("%d", x);)")), "k"),
               Unsupported);
}

}  // namespace
}  // namespace clgauge::analysis

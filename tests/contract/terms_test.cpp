#include <limits>

#include <gmock/gmock.h>

#include "contract/identity.h"
#include "tests/contract/random_terms.h"

namespace clgauge::contract {
namespace {

TEST(Expression, IsExactOrHasNoValue) {
  const test::RandomCall launch{.range = {1, {10}}, .n = -7, .m = 0xffffffff};
  const std::vector<CallArgument> arguments = launch.Arguments();
  const Call call{launch.range, arguments};
  EXPECT_EQ(Evaluate(FloorDiv(SignedArgument(2), 2), call), -4);
  EXPECT_EQ(Evaluate(CeilDiv(SignedArgument(2), 2), call), -3);
  EXPECT_EQ(Evaluate(RoundUp(WorkItems(), 4), call), 12);
  EXPECT_EQ(Evaluate(UnsignedArgument(3) + 1, call), std::int64_t{1} << 32);
  EXPECT_EQ(Evaluate(UnsignedArgument(3) * UnsignedArgument(3), call), std::nullopt);
  EXPECT_EQ(Evaluate(FloorDiv(1, LocalSize(0)), call), std::nullopt);
  EXPECT_EQ(Evaluate(SignedArgument(4), call), std::nullopt);
  EXPECT_FALSE(Holds(Equals{SignedArgument(4), SignedArgument(4)}, call));
}

TEST(Disjoint, ComparesBytesWithinOneRoot) {
  const auto holds = [](Memory one, Memory other) {
    const std::vector<CallArgument> arguments{{.memory = one}, {.memory = other}};
    return Holds(Disjoint{0, 1}, {.arguments = arguments});
  };
  EXPECT_TRUE(holds({1, 0, 64}, {2, 0, 64}));
  EXPECT_TRUE(holds({1, 0, 64}, {1, 64, 64}));
  EXPECT_FALSE(holds({1, 0, 65}, {1, 64, 64}));
  EXPECT_FALSE(holds({0, 4096, 64}, {0, 4000, 200}));
  EXPECT_TRUE(holds({0, 0, 64}, {}));
}

TEST(Terms, LeaveUnevenGroupsAndValuesThatDoNotFitToTheOriginal) {
  EXPECT_TRUE(Apply({}, {{1, {8}, {4}}}));
  EXPECT_FALSE(Apply({}, {{1, {9}, {4}}}));
  EXPECT_FALSE(Apply({}, {{1, {0}}}));
  const Terms passes_size{.rule = {.arguments = {{0, "size", ArgumentRule::Type::kInt, GlobalSize(0)}}}};
  EXPECT_TRUE(Apply(passes_size, {{1, {std::numeric_limits<std::int32_t>::max()}}}));
  EXPECT_FALSE(Apply(passes_size, {{1, {std::size_t{1} << 31}}}));
}

TEST(Terms, ComposeAsTheyApplyInTurn) {
  test::RandomTerms random(1);
  int applied = 0;
  for (int draw = 0; draw < 5000; ++draw) {
    const Terms first = random.Terms();
    Terms second = random.Terms(5);
    second.Require(AtMost{SignedArgument(4), 12});
    const test::RandomCall launch = random.Call();
    std::vector<CallArgument> arguments = launch.Arguments();
    const std::optional<Dispatch> together = Apply(Compose(first, second), {launch.range, arguments});
    const std::optional<Dispatch> between = Apply(first, {launch.range, arguments});
    if (!between) {
      // Only a first range that the second replaces may be without a value.
      Terms conditions_alone = first;
      conditions_alone.rule = {.arguments = first.rule.arguments};
      ASSERT_TRUE(!together || Apply(conditions_alone, {launch.range, arguments})) << draw;
      continue;
    }
    const auto added = static_cast<std::int32_t>(between->values[0]);
    arguments.push_back({.value = std::as_bytes(std::span(&added, 1))});
    const std::optional<Dispatch> in_turn = Apply(second, {between->range, arguments});
    ASSERT_EQ(together.has_value(), in_turn.has_value()) << draw;
    if (!together) continue;
    ++applied;
    ASSERT_EQ(together->range, in_turn->range) << draw;
    ASSERT_THAT(together->values, testing::ElementsAre(added, in_turn->values[0])) << draw;
  }
  EXPECT_GT(applied, 200);
}

TEST(Identity, IgnoresFoldersAndLineEndsButNothingThatChangesTheCode) {
  const Identity known = IdentityOf("a\nb\n", {{"/x/s.h", "1"}}, "-I /x -DN=4 -D 'S=a  b'", "gpu", "");
  EXPECT_EQ(IdentityOf("\xef\xbb\xbf"
                       "a\r\nb\r\n",
                       {{"y/s.h", "1"}}, " -DN=4  -I\"y z\" -D 'S=a  b' -cl-kernel-arg-info", "gpu", ""),
            known);
  EXPECT_NE(IdentityOf("a\nc\n", {{"/x/s.h", "1"}}, "-DN=4 -D 'S=a  b'", "gpu", ""), known);
  EXPECT_NE(IdentityOf("a\nb\n", {{"/x/s.h", "2"}}, "-DN=4 -D 'S=a  b'", "gpu", ""), known);
  EXPECT_NE(IdentityOf("a\nb\n", {{"/x/s.h", "1"}}, "-DN=5 -D 'S=a  b'", "gpu", ""), known);
  EXPECT_NE(IdentityOf("a\nb\n", {{"/x/s.h", "1"}}, "-DN=4 -D 'S=a b'", "gpu", ""), known);
  EXPECT_NE(IdentityOf("a\nb\n", {{"/x/s.h", "1"}}, "-DN=4 -D 'S=a  b'", "gpu", "card"), known);
}

}  // namespace
}  // namespace clgauge::contract

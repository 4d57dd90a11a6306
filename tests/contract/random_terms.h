#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "contract/contract.h"

namespace clgauge::test {

// A launch of `k(global int* out, global int* in, int n, uint m)`.
struct RandomCall {
  contract::NdRange range;
  std::int32_t n = 0;
  std::uint32_t m = 0;
  bool overlaps = false;

  // They point into this.
  std::vector<contract::CallArgument> Arguments() const {
    return {{.memory = {1, 0, kBytes}},
            {.memory = {overlaps ? 1U : 2U, 0, kBytes}},
            {.value = std::as_bytes(std::span(&n, 1))},
            {.value = std::as_bytes(std::span(&m, 1))}};
  }

  static constexpr std::size_t kBytes = 64;
};

class RandomTerms {
 public:
  explicit RandomTerms(unsigned seed) : random_(seed) {}

  static std::vector<contract::Parameter> Parameters() {
    using enum contract::Parameter::Kind;
    const Field signed_field{{NumberType::Kind::kSigned, 4}};
    return {{"out", kBuffer, 4, {signed_field}, true},
            {"in", kBuffer, 4, {signed_field}},
            {"n", kValue, 4, {signed_field}},
            {"m", kValue, 4, {{{NumberType::Kind::kUnsigned, 4}}}}};
  }

  RandomCall Call() {
    RandomCall call{.range = {.dimensions = 1 + Below(3)}, .overlaps = Below(4) == 0};
    const bool has_local = Below(3) > 0;
    for (std::size_t d = 0; d < call.range.dimensions; ++d) {
      call.range.local[d] = has_local ? 1 + Below(2) : 0;
      call.range.global[d] = 2 + 2 * Below(2);
      call.range.offset[d] = Below(2) * Below(9);
    }
    call.n = static_cast<std::int32_t>(Below(20)) - 5;
    call.m =
        Below(4) == 0 ? 0xfffffff0 : static_cast<std::uint32_t>(Below(20));  // its cube is beyond 63 bits
    return call;
  }

  contract::Expression Expression(int depth = 2) {
    using Kind = contract::Expression::Kind;
    if (depth > 0 && Below(3) > 0) {
      const auto kind = static_cast<Kind>(static_cast<std::size_t>(Kind::kSum) + Below(7));
      contract::Expression left = Expression(depth - 1);
      return Operation(kind, std::move(left), Expression(depth - 1));
    }
    const std::size_t d = Below(3);
    const std::vector<contract::Expression> leaves{
        static_cast<std::int64_t>(Below(9)) - 2,
        contract::SignedArgument(2),
        contract::UnsignedArgument(3),
        contract::UnsignedArgument(3) * contract::UnsignedArgument(3),
        contract::BytesOf(1),
        contract::GlobalSize(d),
        contract::LocalSize(d),
        contract::GlobalOffset(d),
        contract::Dimensions()};
    return leaves[Below(leaves.size())];
  }

  // With a rule that adds the int at this index.
  contract::Terms Terms(std::size_t added = 4) {
    contract::Terms terms;
    const std::vector<contract::Condition> conditions{
        contract::Equals{Expression(0), Expression(0)}, contract::AtMost{Expression(), Expression()},
        contract::Divides{Expression(1), Expression()}, contract::Disjoint{0, 1}};
    terms.Require(conditions[Below(conditions.size())]);
    const std::size_t dimensions = Below(3);
    const bool has_local = Below(2) == 0;
    for (std::size_t d = 0; d < dimensions; ++d) {
      terms.rule.global.push_back(RoundUp(Min(Max(Expression(), 1), 4), 2));
      if (has_local) terms.rule.local.emplace_back(2);
      terms.rule.offset.push_back(Min(Expression(1), 9));
    }
    terms.rule.arguments = {{added, "added", contract::ArgumentRule::Type::kInt, Expression()}};
    terms.Permit(static_cast<contract::Permission>(Below(3)));
    return terms;
  }

 private:
  std::size_t Below(std::size_t limit) { return random_() % limit; }

  std::mt19937 random_;
};

}  // namespace clgauge::test

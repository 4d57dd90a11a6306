#include "contract/terms.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace clgauge::contract {
namespace {

template <typename Relation>
bool Relate(const Expression& left, const Expression& right, const Call& call, Relation relation) {
  const std::optional<std::int64_t> one = Evaluate(left, call);
  const std::optional<std::int64_t> other = Evaluate(right, call);
  return one && other && relation(*one, *other);
}

bool Test(const Equals& equals, const Call& call) {
  return Relate(equals.left, equals.right, call, std::equal_to());
}

bool Test(const AtMost& at_most, const Call& call) {
  return Relate(at_most.value, at_most.limit, call, std::less_equal());
}

bool Test(const Divides& divides, const Call& call) {
  return Relate(divides.divisor, divides.dividend, call, [](std::int64_t divisor, std::int64_t dividend) {
    return divisor > 0 && dividend % divisor == 0;
  });
}

bool Test(const Disjoint& disjoint, const Call& call) {
  if (std::max(disjoint.one, disjoint.other) >= call.arguments.size()) return false;
  const Memory& one = call.arguments[disjoint.one].memory;
  const Memory& other = call.arguments[disjoint.other].memory;
  return one.root != other.root ||
         std::max(one.begin, other.begin) >= std::min(one.begin + one.bytes, other.begin + other.bytes);
}

template <typename Map>
Condition Mapped(const Condition& condition, const Map& map) {
  return std::visit(
      [&]<typename Kind>(const Kind& held) -> Condition {
        if constexpr (std::is_same_v<Kind, Disjoint>) {
          return Disjoint{std::min(held.one, held.other), std::max(held.one, held.other)};
        } else {
          const auto& [left, right] = held;
          return Kind{map(left), map(right)};
        }
      },
      condition);
}

// What a leaf of the changed kernel's call is, for the original's.
Expression Before(const LaunchRule& rule, const Expression& leaf) {
  using enum Expression::Kind;
  if (leaf.is_of_argument()) {
    const auto set = std::ranges::find(rule.arguments, leaf.index(), &ArgumentRule::index);
    return set == rule.arguments.end() ? leaf : set->value;
  }
  if (leaf.is_constant() || rule.keeps_range()) return leaf;
  const auto at = [&](const std::vector<Expression>& sizes, const Expression& beyond) {
    return leaf.index() < sizes.size() ? sizes[leaf.index()] : beyond;
  };
  if (leaf.kind == kDimensions) return static_cast<std::int64_t>(rule.global.size());
  if (leaf.kind == kGlobalSize) return at(rule.global, 1);
  if (leaf.kind == kGlobalOffset) return at(rule.offset, 0);
  return at(rule.local, rule.local.empty() ? 0 : Min(rule.local.front(), 1));
}

bool IsEven(const NdRange& range) {
  if (range.dimensions < 1 || range.dimensions > kMostDimensions) return false;
  for (std::size_t d = 0; d < range.dimensions; ++d) {
    if (range.global[d] == 0) return false;
    if (range.has_local() && (range.local[d] == 0 || range.global[d] % range.local[d] != 0)) return false;
  }
  return true;
}

bool EvaluateSizes(const std::vector<Expression>& sizes, const Call& call, NdRange::Sizes& values) {
  if (sizes.size() > values.size()) return false;
  for (std::size_t d = 0; d < sizes.size(); ++d) {
    const std::optional<std::int64_t> size = Evaluate(sizes[d], call);
    if (!size || *size < 0) return false;
    values[d] = static_cast<std::size_t>(*size);
  }
  return true;
}

bool Fits(std::int64_t value, ArgumentRule::Type type) {
  using enum ArgumentRule::Type;
  if (type == kInt) return std::in_range<std::int32_t>(value);
  if (type == kUint) return std::in_range<std::uint32_t>(value);
  return type == kLong || value > 0;
}

}  // namespace

bool Holds(const Condition& condition, const Call& call) {
  return std::visit([&](const auto& held) { return Test(held, call); }, condition);
}

void Terms::Require(Condition condition) {
  bool is_constant = !std::holds_alternative<Disjoint>(condition);
  condition = Mapped(condition, [&](const Expression& side) {
    is_constant &= side.is_constant();
    return side;
  });
  if ((is_constant && Holds(condition, {})) || std::ranges::count(conditions, condition) > 0) return;
  conditions.push_back(std::move(condition));
}

void Terms::Permit(Permission needed) { permission = std::max(permission, needed); }

Terms Compose(const Terms& first, const Terms& second) {
  const auto before = [&](const Expression& expression) {
    return Substitute(expression, [&](const Expression& leaf) { return Before(first.rule, leaf); });
  };
  const auto all_before = [&](std::vector<Expression> sizes) {
    std::ranges::transform(sizes, sizes.begin(), before);
    return sizes;
  };
  Terms both = first;
  both.Permit(second.permission);
  for (const Condition& condition : second.conditions) both.Require(Mapped(condition, before));
  if (!second.rule.keeps_range()) {
    both.rule.global = all_before(second.rule.global);
    both.rule.local = all_before(second.rule.local);
    both.rule.offset = all_before(second.rule.offset);
  }
  for (ArgumentRule argument : second.rule.arguments) {
    argument.value = before(argument.value);
    std::erase_if(both.rule.arguments, [&](const ArgumentRule& set) { return set.index == argument.index; });
    both.rule.arguments.push_back(std::move(argument));
  }
  return both;
}

std::optional<Dispatch> Apply(const Terms& terms, const Call& call) {
  const auto holds = [&](const Condition& condition) { return Holds(condition, call); };
  if (!IsEven(call.range) || !std::ranges::all_of(terms.conditions, holds)) return std::nullopt;
  const LaunchRule& rule = terms.rule;
  Dispatch dispatch{.range = call.range};
  if (!rule.keeps_range()) {
    NdRange& range = dispatch.range = {.dimensions = rule.global.size()};
    if (!EvaluateSizes(rule.global, call, range.global) || !EvaluateSizes(rule.local, call, range.local) ||
        !EvaluateSizes(rule.offset, call, range.offset) || !IsEven(range)) {
      return std::nullopt;
    }
  }
  dispatch.values.reserve(rule.arguments.size());
  for (const ArgumentRule& argument : rule.arguments) {
    const std::optional<std::int64_t> value = Evaluate(argument.value, call);
    if (!value || !Fits(*value, argument.type)) return std::nullopt;
    dispatch.values.push_back(*value);
  }
  return dispatch;
}

}  // namespace clgauge::contract

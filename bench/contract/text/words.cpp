#include "contract/text/words.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include <fmt/ranges.h>

#include "support/text.h"

namespace clgauge::contract {
namespace {

std::string NameAt(std::size_t index, const Parameters& parameters) {
  const bool is_named = index < parameters.size() && !parameters[index].name.empty();
  return is_named ? parameters[index].name : fmt::format("argument {}", index);
}

std::string LeafInWords(const Expression& leaf, const Parameters& parameters) {
  using enum Expression::Kind;
  switch (leaf.kind) {
    case kConstant:
      return std::to_string(leaf.value);
    case kBytes:
      return fmt::format("bytes({})", NameAt(leaf.index(), parameters));
    case kAddress:
      return fmt::format("address({})", NameAt(leaf.index(), parameters));
    case kGlobalSize:
      return fmt::format("global[{}]", leaf.value);
    case kLocalSize:
      return fmt::format("local[{}]", leaf.value);
    case kGlobalOffset:
      return fmt::format("offset[{}]", leaf.value);
    case kDimensions:
      return "work_dim";
    default:
      return NameAt(leaf.index(), parameters);
  }
}

// The bits that an argument must have, as the float that they are.
std::string ValueInWords(const Equals& equals, const Parameters& parameters) {
  const Expression& argument = equals.left;
  if (argument.kind == Expression::Kind::kSignedArgument && equals.right.is_constant() &&
      argument.index() < parameters.size() && parameters[argument.index()].is_scalar()) {
    const NumberType type = parameters[argument.index()].fields[0].number;
    const std::int64_t bits = equals.right.value;
    if (type == NumberType{.bytes = sizeof(double)}) return fmt::to_string(std::bit_cast<double>(bits));
    if (type == NumberType{.bytes = sizeof(float)})
      return fmt::to_string(std::bit_cast<float>(static_cast<std::int32_t>(bits)));
  }
  return InWords(equals.right, parameters);
}

std::string SizesInWords(const std::vector<Expression>& sizes, const Parameters& parameters) {
  std::vector<std::string> words;
  words.reserve(sizes.size());
  for (const Expression& size : sizes) words.push_back(InWords(size, parameters));
  return fmt::format("({})", fmt::join(words, ", "));
}

std::string ArgumentInWords(const ArgumentRule& argument, const Parameters& parameters) {
  constexpr std::array kTypes{"an int", "a uint", "a long"};
  const std::string value = InWords(argument.value, parameters);
  const std::string what =
      argument.type == ArgumentRule::Type::kLocalMemory
          ? fmt::format("local memory of {} bytes", value)
          : fmt::format("{} as {}", value, kTypes.at(static_cast<std::size_t>(argument.type)));
  return fmt::format("{} for argument {}", what, argument.index);
}

}  // namespace

std::string InWords(const Expression& expression, const Parameters& parameters) {
  using enum Expression::Kind;
  if (!expression.is_operation()) return LeafInWords(expression, parameters);
  const auto plain = [&](std::size_t operand) { return InWords(expression.operands[operand], parameters); };
  const auto factor = [&](std::size_t operand) {
    const Expression::Kind kind = expression.operands[operand].kind;
    const bool is_loose = kind == kSum || kind == kDifference ||
                          (kind == kProduct && operand == 1 && expression.kind != kProduct);
    return is_loose ? '(' + plain(operand) + ')' : plain(operand);
  };
  switch (expression.kind) {
    case kSum:
      return fmt::format("{} + {}", plain(0), plain(1));
    case kDifference:
      return fmt::format("{} - {}", plain(0), factor(1));
    case kProduct:
      return fmt::format("{} * {}", factor(0), factor(1));
    case kFloorDiv:
    case kCeilDiv:
      return fmt::format("{}({} / {})", expression.kind == kFloorDiv ? "floor" : "ceil", factor(0),
                         factor(1));
    default:
      return fmt::format("{}({}, {})", expression.kind == kMin ? "min" : "max", plain(0), plain(1));
  }
}

std::string InWords(const Condition& condition, const Parameters& parameters) {
  const auto words = [&](const Expression& expression) { return InWords(expression, parameters); };
  if (const auto* equals = std::get_if<Equals>(&condition))
    return fmt::format("{} is {}", words(equals->left), ValueInWords(*equals, parameters));
  if (const auto* divides = std::get_if<Divides>(&condition))
    return fmt::format("{} is a multiple of {}", words(divides->dividend), words(divides->divisor));
  if (const auto* at_most = std::get_if<AtMost>(&condition)) {
    if (at_most->limit == WorkItems())
      return fmt::format("there are at least {} work-items", words(at_most->value));
    return at_most->value.is_constant()
               ? fmt::format("{} is at least {}", words(at_most->limit), words(at_most->value))
               : fmt::format("{} is at most {}", words(at_most->value), words(at_most->limit));
  }
  const auto& [one, other] = std::get<Disjoint>(condition);
  return fmt::format("{} does not overlap {}", NameAt(one, parameters), NameAt(other, parameters));
}

std::vector<std::string> InWords(const std::vector<Condition>& conditions, const Parameters& parameters) {
  std::vector<std::string> words;
  std::map<std::size_t, std::vector<std::string>> apart;  // by the buffer that is written
  for (const Condition& condition : conditions) {
    if (const auto* disjoint = std::get_if<Disjoint>(&condition)) {
      auto [written, other] = *disjoint;
      if (other < parameters.size() && parameters[other].is_written) std::swap(written, other);
      apart[written].push_back(NameAt(other, parameters));
    } else {
      words.push_back(InWords(condition, parameters));
    }
  }
  for (const auto& [written, others] : apart) {
    words.push_back(fmt::format("{} does not overlap {}", NameAt(written, parameters), Join(others, " or ")));
  }
  return words;
}

std::string InWords(const LaunchRule& rule, const Parameters& parameters) {
  std::vector<std::string> parts;
  if (!rule.keeps_range()) {
    parts.push_back("global size " + SizesInWords(rule.global, parameters));
    parts.push_back(rule.local.empty() ? "no local size"
                                       : "local size " + SizesInWords(rule.local, parameters));
    parts.push_back(rule.offset.empty() ? "no offset" : "offset " + SizesInWords(rule.offset, parameters));
  }
  for (const ArgumentRule& argument : rule.arguments) parts.push_back(ArgumentInWords(argument, parameters));
  return Join(parts, ", ");
}

std::string InWords(Permission permission) {
  constexpr std::array kWords{"in no bit", "by rounding", "by precision"};
  return kWords.at(static_cast<std::size_t>(permission));
}

std::string InWords(const Tier& tier, const Contract& contract) {
  const std::vector<std::string> conditions = InWords(tier.terms.conditions, contract.parameters);
  const std::string rule = InWords(tier.terms.rule, contract.parameters);
  return fmt::format("{}launch {} in place of {}{}",
                     conditions.empty() ? "" : fmt::format("if {}: ", fmt::join(conditions, "; and ")),
                     tier.kernel, contract.kernel, rule.empty() ? "" : ", with " + rule);
}

}  // namespace clgauge::contract

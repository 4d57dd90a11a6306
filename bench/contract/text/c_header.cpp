#include "contract/text/c_header.h"

#include <array>
#include <limits>
#include <vector>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "contract/text/words.h"
#include "support/embedded.h"
#include "support/text.h"

namespace clgauge {
const EmbeddedFiles& ContractFiles();
}

namespace clgauge::contract {
namespace {

std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && literal.ends_with('?')))
      literal += '\\';  // ?? starts a trigraph
    const bool is_plain = c >= ' ' && c <= '~';
    literal += is_plain    ? std::string(1, c)
               : c == '\n' ? "\\n"
                           : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string InComment(std::string_view text) {
  return boost::replace_all_copy(boost::replace_all_copy(OneLine(text), "*/", "* /"), "/*", "/ *");
}

// One literal for each line, or part of a long one, since C99 limits their length.
std::string SourceLines(std::string_view source) {
  constexpr std::size_t kLongest = 500;
  std::vector<std::string> lines;
  while (!source.empty()) {
    const std::string_view line = source.substr(0, std::min(source.find('\n'), kLongest) + 1);
    lines.push_back("      " + Literal(line));
    source.remove_prefix(line.size());
  }
  return Join(lines, ",\n");
}

// The suffix keeps it apart from C++'s keywords and from the header's own names.
std::string CName(const Parameters& parameters, std::size_t index) {
  const std::string& name = parameters.at(index).name;
  return name.empty() ? fmt::format("argument{}", index) : name + '_';
}

std::string CType(const Parameter& parameter) {
  if (parameter.is_scalar()) return "cl_" + parameter.fields[0].number.Name();
  constexpr std::array kTypes{"const void*", "cl_mem", "size_t", "cl_mem", "cl_sampler"};
  return kTypes.at(static_cast<std::size_t>(parameter.kind));
}

std::string CArgument(const Parameter& parameter, const std::string& name) {
  if (parameter.kind == Parameter::Kind::kLocalMemory) return fmt::format("{{{}, NULL}}", name);
  if (parameter.kind == Parameter::Kind::kValue && !parameter.is_scalar())
    return fmt::format("{{{}, {}}}", parameter.element_bytes, name);
  return fmt::format("{{sizeof({}), &{}}}", CType(parameter), name);
}

std::string CodeOfArgument(const Expression& leaf, const Parameters& parameters) {
  using enum Expression::Kind;
  const Parameter& parameter = parameters.at(leaf.index());
  const std::string name = CName(parameters, leaf.index());
  if (leaf.kind == kAddress) return fmt::format("(cl_long)(clgauge_memory_of({}).begin % 128)", name);
  if (leaf.kind == kBytes) {
    const bool is_local = parameter.kind == Parameter::Kind::kLocalMemory;
    return fmt::format("clgauge_unsigned({})",
                       is_local ? name : fmt::format("clgauge_memory_of({}).bytes", name));
  }
  if (!parameter.is_scalar()) return "CL_LONG_MIN";
  if (parameter.fields[0].number.is_floating()) return fmt::format("clgauge_bits(&{0}, sizeof {0})", name);
  const NumberType type{
      leaf.kind == kSignedArgument ? NumberType::Kind::kSigned : NumberType::Kind::kUnsigned,
      parameter.element_bytes};
  const std::string value =
      type == parameter.fields[0].number ? name : fmt::format("(cl_{}){}", type.Name(), name);
  return leaf.kind == kUnsignedArgument ? fmt::format("clgauge_unsigned({})", value) : value;
}

std::string CodeOf(const Expression& expression, const Parameters& parameters) {
  if (expression == std::numeric_limits<std::int64_t>::min()) return "CL_LONG_MIN";
  if (expression.is_of_argument()) return CodeOfArgument(expression, parameters);
  if (!expression.is_operation())
    return (expression.is_constant() ? "" : "given.") + InWords(expression, parameters);
  constexpr std::array kOperations{"add", "subtract", "multiply", "floor_div", "ceil_div", "min", "max"};
  const auto operation =
      static_cast<std::size_t>(expression.kind) - static_cast<std::size_t>(Expression::Kind::kSum);
  return fmt::format("clgauge_{}({}, {})", kOperations.at(operation),
                     CodeOf(expression.operands[0], parameters), CodeOf(expression.operands[1], parameters));
}

std::string CodeOf(const Condition& condition, const Parameters& parameters) {
  constexpr std::array kTests{"equals", "at_most", "divides", "disjoint"};
  return std::visit(
      [&]<typename Kind>(const Kind& held) {
        const auto& [left, right] = held;
        const char* test = kTests.at(condition.index());
        if constexpr (std::is_same_v<Kind, Disjoint>) {
          return fmt::format("clgauge_{}({}, {})", test, CName(parameters, left), CName(parameters, right));
        } else {
          return fmt::format("clgauge_{}({}, {})", test, CodeOf(left, parameters), CodeOf(right, parameters));
        }
      },
      condition);
}

std::string CodeOfRange(const LaunchRule& rule, const Parameters& parameters) {
  if (rule.keeps_range()) return "given";
  const auto sizes = [&](const std::vector<Expression>& expressions) {
    std::vector<std::string> codes(kMostDimensions, "0");
    for (std::size_t d = 0; d < expressions.size(); ++d) codes.at(d) = CodeOf(expressions[d], parameters);
    return fmt::format("\n        {{{}}}", fmt::join(codes, ", "));
  };
  return fmt::format("{{{},{},{},{}}}", rule.global.size(), sizes(rule.global), sizes(rule.local),
                     sizes(rule.offset));
}

std::string CodeOfTier(const Contract& contract, std::size_t index) {
  const Terms& terms = contract.tiers[index].terms;
  const std::string kernel = fmt::format("self->tiers[{}]", index);
  std::vector<std::string> tests{kernel, "clgauge_is_even(&given)"};
  for (const Condition& condition : terms.conditions) tests.push_back(CodeOf(condition, contract.parameters));
  std::vector<std::string> steps{fmt::format("clgauge_set({}, arguments, count) == CL_SUCCESS", kernel)};
  for (const ArgumentRule& argument : terms.rule.arguments) {
    constexpr std::array kTypes{"int", "uint", "long", "local"};
    steps.push_back(fmt::format("clgauge_set_{}({}, {}, {})",
                                kTypes.at(static_cast<std::size_t>(argument.type)), kernel, argument.index,
                                CodeOf(argument.value, contract.parameters)));
  }
  steps.push_back(fmt::format("clgauge_enqueue(queue, {}, &range, wait_count, wait_list, event)", kernel));
  return fmt::format(
      "  if ({}) {{\n    const clgauge_range range = {};\n    if ({})\n      return CL_SUCCESS;\n  }}",
      fmt::join(tests, " &&\n      "), CodeOfRange(terms.rule, contract.parameters),
      fmt::join(steps, " &&\n        "));
}

}  // namespace

std::string CHeader(const Contract& contract, const std::string& stem) {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const Parameter& parameter : contract.parameters) {
    const std::string name = CName(contract.parameters, parameters.size());
    parameters.push_back(fmt::format("{} {},", CType(parameter), name));
    arguments.push_back(CArgument(parameter, name));
  }
  std::vector<std::string> names;
  std::vector<std::string> tiers;
  for (const Tier& tier : contract.tiers) {
    names.push_back(Literal(tier.kernel));
    tiers.push_back(CodeOfTier(contract, tiers.size()));
  }
  using fmt::arg;
  return fmt::format(
      fmt::runtime(ContractFiles().at("c_header.h.in")), arg("stem", stem),
      arg("kernel", InComment(contract.kernel)), arg("kernel_name", Literal(contract.kernel)),
      arg("device_comment", InComment(contract.identity.device)),
      arg("device", Literal(contract.identity.device)), arg("options", Literal(contract.identity.options)),
      arg("added_options", Literal(contract.added_options)), arg("original_only", kOriginalOnly),
      arg("lines", SourceLines(contract.source)), arg("tier_count", tiers.size()),
      arg("tier_names", Join(names, ", ")), arg("parameters", Join(parameters, " ")),
      arg("arguments", Join(arguments, ", ")), arg("tiers", Join(tiers, "\n")));
}

}  // namespace clgauge::contract

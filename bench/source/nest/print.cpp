#include "source/nest/print.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.h"

namespace clgauge::source::nest {
namespace {

constexpr std::size_t kLineWidth = 110;
constexpr int kSelectLevel = 1;
constexpr int kSumLevel = 10;
constexpr int kPrefixLevel = 12;
constexpr int kPostfixLevel = 13;
const std::map<std::string, int> kLevels{{"||", 2}, {"&&", 3}, {"|", 4},  {"^", 5},  {"&", 6},  {"==", 7},
                                         {"!=", 7}, {"<", 8},  {"<=", 8}, {">", 8},  {">=", 8}, {"<<", 9},
                                         {">>", 9}, {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};

struct Printed {
  std::string text;
  int level = kPostfixLevel;  // how tightly it binds
};

Printed IntegerText(const Node& node) {
  const Type& type = node.type;
  if (!node.text.empty()) return {node.text};
  if (type.is_bool()) return {node.number != 0 ? "true" : "false"};
  if (type.bytes < kInt.bytes) return {fmt::format("({}){}", Declaration(type), node.number), kPrefixLevel};
  const char* width = type.bytes > kInt.bytes ? "L" : "";
  if (type.kind == Type::Kind::kUnsigned) {
    return {fmt::format("{}u{}", static_cast<std::uint64_t>(node.number), width)};
  }
  if (node.number == std::numeric_limits<std::int64_t>::min() >> (64 - 8 * type.bytes)) {
    return {type == kInt ? "INT_MIN" : "LONG_MIN"};
  }
  return {fmt::format("{}{}", node.number, width), node.number < 0 ? kPrefixLevel : kPostfixLevel};
}

// Without the conversion that an assignment would make.
const Expr& Assigned(const Expr& value) {
  if (!value.Is(Op::kCast) || !value[0].type().is_scalar() || !value.type().is_number()) return value;
  const bool spreads_int = value.type().is_vector() && value[0].Is(Op::kCast) &&
                           value[0][0].Is(Op::kInteger) && value[0][0].type() == kInt;
  return spreads_int ? value[0][0] : value[0];
}

// Without the conversions that the operator would make.
std::pair<Expr, Expr> Operands(const Expr& left, const Expr& right) {
  const auto bare = [](const Expr& one) {
    return one.Is(Op::kCast) && one[0].type().is_scalar() && one.type().is_number() ? one[0] : one;
  };
  if (!left.type().is_number() || !(left.type() == right.type())) return {left, right};
  for (const auto& [a, b] : {std::pair(bare(left), bare(right)), {left, bare(right)}, {bare(left), right}}) {
    if (CommonType(a.type(), b.type()) == left.type()) return {a, b};
  }
  return {left, right};
}

class Printer {
 public:
  Printer() = default;
  explicit Printer(const Kernel& kernel) : taken_(kernel.reserved) {
    const auto is_call = [](const Expr& part) { return part.Is(Op::kCall); };
    for (const Expr& call : FindParts(kernel.body, is_call)) called_.insert(call->text);
  }

  std::string Text(const Expr& expression, int level = 0) const {
    const Printed printed = Print(expression);
    return printed.level < level ? '(' + printed.text + ')' : printed.text;
  }

  std::string Parameter(const Expr& variable) {
    taken_.erase(variable->text);
    return Declared(variable);
  }

  void Write(const Block& block) {
    const std::set<std::string> outer = taken_;
    ++depth_;
    for (const Stmt& statement : block) Write(statement);
    --depth_;
    taken_ = outer;
  }

  // Long lines are broken after a comma or an operator, as far out of parentheses as they can be.
  void WriteLine(std::string line) {
    for (std::size_t indent = 2 * depth_;; indent = 2 * depth_ + 4) {
      const std::size_t end = BreakOf(line, kLineWidth - std::min(indent, kLineWidth / 2));
      text_ += std::string(indent, ' ') + line.substr(0, end) + '\n';
      if (end == line.size()) return;
      line.erase(0, end + 1);
    }
  }

  std::string Take() { return std::exchange(text_, ""); }

 private:
  static std::size_t BreakOf(const std::string& line, std::size_t width) {
    std::size_t best = line.size();
    int depth = 0;
    int least = std::numeric_limits<int>::max();
    for (std::size_t at = 2; line.size() > width && at < width; ++at) {
      depth += static_cast<int>(line[at] == '(' || line[at] == '[') - (line[at] == ')' || line[at] == ']');
      const bool follows_operator = std::string_view("+-*/&|?:").find(line[at - 1]) != std::string::npos;
      const bool ends_word =
          line[at - 1] == ',' || (follows_operator && (line[at - 2] == ' ' || line[at - 2] == line[at - 1]));
      if (line[at] != ' ' || !ends_word) continue;
      if (at >= width / 2 && depth <= least) std::tie(best, least) = std::pair(at, depth);
    }
    return best;
  }

  std::string Declared(const Expr& variable) {
    const std::string& wanted = variable->text;
    std::string name = wanted;
    for (int number = 2; called_.contains(name) || !taken_.insert(name).second; ++number) {
      name = fmt::format("{}_{}", wanted, number);
    }
    return Declaration(variable.type(), names_[variable] = name);
  }

  std::string Listing(const std::vector<Expr>& parts, bool converts) const {
    std::vector<std::string> texts;
    texts.reserve(parts.size());
    for (const Expr& part : parts) texts.push_back(converts ? Initialiser(part) : Text(part));
    return Join(texts, ", ");
  }

  std::string Initialiser(const Expr& value) const {
    if (value.Is(Op::kList) && !value.type().is_vector()) {
      return '{' + (value->operands.empty() ? "0" : Listing(value->operands, true)) + '}';
    }
    return Text(Assigned(value));
  }

  std::string Condition(const Expr& condition, int level = 0) const {
    const bool tests_integer =
        condition.Is(Op::kCast) && condition.type().is_bool() && condition[0].type().is_integer();
    return Text(tests_integer ? condition[0] : condition, level);
  }

  Printed PrintBinary(const Expr& expression) const {
    const int level = kLevels.at(expression->text);
    if (expression.type().is_bool() && IsLogical(expression)) {
      const auto side = [&](const Expr& one, int least) {
        return Condition(one, one.Is(Op::kBinary, expression->text) ? least : kLevels.at("=="));
      };
      return {fmt::format("{} {} {}", side(expression[0], level), expression->text,
                          side(expression[1], level + 1)),
              level};
    }
    const bool shifts = level == kLevels.at("<<");
    const auto [left, right] =
        shifts ? std::pair(expression[0], expression[1]) : Operands(expression[0], expression[1]);
    // Few readers know how the operators on bits bind.
    const int least = IsComparison(expression) ? kSumLevel : level < kSumLevel ? kPrefixLevel : level;
    return {fmt::format("{} {} {}", Text(left, left.Is(Op::kBinary, expression->text) ? level : least),
                        expression->text, Text(right, std::max(least, level + 1))),
            level};
  }

  Printed PrintSelect(const Expr& expression) const {
    const auto [yes, no] = expression[0].type().is_vector() ? std::pair(expression[1], expression[2])
                                                            : Operands(expression[1], expression[2]);
    return {fmt::format("{} ? {} : {}", Condition(expression[0], kSelectLevel + 1),
                        Text(yes, kSelectLevel + 1), Text(no, kSelectLevel)),
            kSelectLevel};
  }

  Printed PrintCast(const Expr& expression) const {
    const Expr& value = expression[0];
    if (expression.type() == kFloat && value.Is(Op::kInteger) && value->text.empty() &&
        value.type() == kInt) {
      return {fmt::format("{}.0f", value->number), kPrefixLevel};
    }
    const std::string type = Declaration(expression.type());
    if (expression.type().is_vector()) return {fmt::format("({})({})", type, Text(value)), kPrefixLevel};
    return {fmt::format("({}){}", type, Text(value, kPrefixLevel)), kPrefixLevel};
  }

  Printed Print(const Expr& expression) const {
    const Node& node = *expression;
    switch (node.op) {
      case Op::kInteger:
        return IntegerText(node);
      case Op::kLiteral:
        return {node.text};
      case Op::kVariable:
        return {names_.contains(expression) ? names_.at(expression) : node.text};
      case Op::kUnary:
        return {node.text + (node.text == "!" ? Condition(expression[0], kPostfixLevel)
                                              : Text(expression[0], kPostfixLevel)),
                kPrefixLevel};
      case Op::kBinary:
        return PrintBinary(expression);
      case Op::kSelect:
        return PrintSelect(expression);
      case Op::kCast:
        return PrintCast(expression);
      case Op::kCall:
        return {fmt::format("{}({})", node.text, Listing(node.operands, false))};
      case Op::kIndex:
        return {fmt::format("{}[{}]", Text(expression[0], kPostfixLevel), Text(expression[1]))};
      case Op::kMember:
        return {Text(expression[0], kPostfixLevel) + '.' + node.text};
      case Op::kAddress:
        if (expression[0].Is(Op::kIndex) && ConstantOf(expression[0][1]) == 0) return Print(expression[0][0]);
        return {'&' + Text(expression[0], kPostfixLevel), kPrefixLevel};
      case Op::kList:
        break;
    }
    const std::string parts =
        node.type.is_vector() ? '(' + Listing(node.operands, false) + ')' : Initialiser(expression);
    return {fmt::format("({}){}", Declaration(node.type.Plain()), parts), kPrefixLevel};
  }

  std::string Assignment(const Expr& place, const Expr& whole) const {
    const Expr& value = Assigned(whole);
    if (value.Is(Op::kBinary) && !IsComparison(value) && !IsLogical(value)) {
      const bool shifts = kLevels.at(value->text) == kLevels.at("<<");
      const auto [left, right] = shifts ? std::pair(value[0], value[1]) : Operands(value[0], value[1]);
      if (left == place && !place.type().is_bool()) {
        const bool steps = kLevels.at(value->text) == kSumLevel && right == Expr(1) && right->text.empty();
        if (steps && place.type().is_scalar()) return Text(place, kPostfixLevel) + value->text + value->text;
        return fmt::format("{} {}= {}", Text(place), value->text, Text(right));
      }
    }
    return fmt::format("{} = {}", Text(place), Text(value));
  }

  std::string Simple(const Stmt& statement) {
    if (statement.Is(Kind::kAssign)) return Assignment(statement.target, statement.value);
    if (statement.Is(Kind::kBarrier)) return fmt::format("barrier({})", Text(Assigned(statement.value)));
    if (statement.Is(Kind::kBreak)) return "break";
    if (statement.Is(Kind::kCall)) return Text(statement.value);
    const std::string value = statement.value ? " = " + Initialiser(statement.value) : "";
    const std::int64_t alignment = statement.target.type().alignment;
    return Declared(statement.target) +
           (alignment > 0 ? fmt::format(" __attribute__((aligned({})))", alignment) : "") + value;
  }

  void WriteBranch(const Stmt& branch, const std::string& lead) {
    const std::string head = fmt::format("{}if ({})", lead, Condition(branch.condition));
    if (branch.otherwise.empty()) return WriteUnder(head, branch.body, lead.empty());
    WriteLine(head + " {");
    Write(branch.body);
    const Stmt& first = branch.otherwise.front();
    if (branch.otherwise.size() == 1 && first.Is(Kind::kIf) && first.comment.empty()) {
      return WriteBranch(first, "} else ");
    }
    WriteUnder("} else", branch.otherwise, false);
  }

  void WriteLoop(const Stmt& loop) {
    const std::set<std::string> outer = taken_;
    if (loop.unroll != 0)
      WriteLine(loop.unroll > 0 ? fmt::format("#pragma unroll {}", loop.unroll) : "#pragma unroll");
    if (loop.target) {
      const std::string first = Simple(Let(loop.target, loop.value));
      WriteUnder(fmt::format("for ({}; {}; {})", first, Condition(loop.condition),
                             Assignment(loop.target, loop.next)),
                 loop.body, true);
    } else {
      WriteUnder(fmt::format("while ({})", Condition(loop.condition)), loop.body, true);
    }
    taken_ = outer;
  }

  void WriteUnder(const std::string& head, const Block& body, bool may_share_line) {
    if (may_share_line && body.size() == 1 && body[0].comment.empty() && !body[0].condition &&
        !body[0].Is(Kind::kLet)) {
      const std::string line = fmt::format("{} {};", head, Simple(body[0]));
      if (2 * depth_ + line.size() <= kLineWidth) return WriteLine(line);
    }
    WriteLine(head + " {");
    Write(body);
    WriteLine("}");
  }

  void Write(const Stmt& statement) {
    for (const std::string& line : Split(statement.comment, '\n')) {
      if (!line.empty()) text_ += fmt::format("{:{}}// {}\n", "", 2 * depth_, line);
    }
    if (statement.Is(Kind::kIf)) return WriteBranch(statement, "");
    if (statement.Is(Kind::kLoop)) return WriteLoop(statement);
    WriteLine(Simple(statement) + ';');
  }

  std::set<std::string> taken_;  // in the current scope: no variable hides another
  std::set<std::string> called_;
  std::map<Expr, std::string> names_;
  std::size_t depth_ = 0;
  std::string text_;
};

}  // namespace

PrintedKernel Print(const Kernel& kernel) {
  Printer printer(kernel);
  PrintedKernel printed;
  // A schedule may have added a function for an attempt that it gave up.
  for (std::size_t at = kernel.functions.size(); at-- > 0;) {
    const Function& function = kernel.functions[at];
    const bool is_called =
        AnyPart(kernel.body, [&](const Expr& part) { return part.Is(Op::kCall, function.name); });
    if (!is_called && printed.functions.find(function.name + '(') == std::string::npos) continue;
    printed.functions.insert(0, fmt::format("// {}\n{}\n\n", function.comment, function.text));
  }
  std::vector<std::string> parameters;
  parameters.reserve(kernel.parameters.size());
  for (const Expr& parameter : kernel.parameters) parameters.push_back(printer.Parameter(parameter));
  if (!kernel.required_local.empty()) {
    printer.WriteLine(
        fmt::format("__attribute__((reqd_work_group_size({})))", fmt::join(kernel.required_local, ", ")));
  }
  printer.WriteLine(
      fmt::format("kernel void {}({})", kernel.name, parameters.empty() ? "void" : Join(parameters, ", ")));
  printed.signature = Trim(printer.Take());
  Block whole = kernel.statics;
  std::erase_if(whole, [&](const Stmt& let) {
    return !Mentions(kernel.body, let.target) && !let.target.type().is_array();
  });
  Append(whole, kernel.body);
  printer.Write(whole);
  printed.body = "{\n" + printer.Take() + '}';
  return printed;
}

std::string Print(const Expr& expression) { return Printer().Text(expression); }

}  // namespace clgauge::source::nest

#pragma once

#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/rewrites/bench.h"

namespace clgauge::test {

inline const std::string kPrelude = R"(#define AT(index) in[(index) % 4096]
#define OWN out[j * 32 + i]
uint scramble(uint value) { return value * 2654435761u >> 3; }
void bump(uint* value) { *value += 3; }
)";

// Random kernels for a launch of 24 x 8 work-items. They compute in unsigned integers and have no races, so
// every valid rewrite gives the same bits.
class KernelGenerator {
 public:
  enum class Kind {
    kAnything,
    kSum,   // starts with a long loop that mostly only adds
    kTile,  // passes values through local memory, in groups of 8 x 4
  };

  explicit KernelGenerator(unsigned seed) : random_(seed) {}

  std::string Kernel(const std::string& name, Kind kind) {
    values_ = {"i", "j", "n"};
    variables_.clear();
    std::string text = fmt::format("kernel void {}({}) {{\n", name, kParameters);
    text += OneOf({"  int i = get_global_id(0);\n  int j = get_global_id(1);\n",
                   "  const uint i = (uint)get_global_id(0), j = get_global_id(1);\n",
                   "  int i, j;\n  i = get_global_id(0);\n  j = get_global_id(1);\n"});
    text += "  int k;\n  uint table[4] = {0};\n";
    if (kind == Kind::kTile) {
      text += Tile();
      return text + Ending("  ") + "}\n";
    }
    const std::string test = OneOf({"i < 24 && j < n + 3", "i < 4 * n + 1", "i > 0 && j < 7", "n > 2"});
    const int guard = Below(4);
    if (guard == 1) text += fmt::format("  if (!({})) return;\n", test);
    const std::string indent = guard == 2 ? "    " : "  ";
    std::string body = Declaration(indent);
    if (kind == Kind::kSum) body += Sum(indent);
    for (int count = 2 + Below(3); count > 0; --count) body += Statement(indent, 2);
    if (guard == 3) body += fmt::format("  if ({} % 5 == 0) return;\n", Value(1));
    body += Ending(indent);
    return text + (guard == 2 ? fmt::format("  if ({}) {{\n{}  }}\n", test, body) : body) + "}\n";
  }

 private:
  int Below(std::size_t end) { return static_cast<int>(random_() % end); }
  std::string OneOf(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string Value(int depth) {
    if (depth == 0) return Below(5) == 0 ? fmt::format("{}u", Below(9)) : "(uint)" + OneOf(values_);
    const std::string a = Value(depth - 1);
    const std::string b = Value(Below(static_cast<std::size_t>(depth)));
    const std::string sign = OneOf({"+", "*", "^", "-"});
    return OneOf({fmt::format("({} {} {})", a, sign, b), fmt::format("({} {} {})", b, sign, a),
                  fmt::format("AT({})", a), fmt::format("in[({} + i) & 63]", a),
                  fmt::format("scramble({})", a), fmt::format("({} / n)", a), fmt::format("table[{} & 3]", a),
                  fmt::format("(uint)rint(pow((float)({} & 7) + 1, 3))", a),
                  fmt::format("({} + (uint)get_global_id(0))", a)});
  }

  std::string Declaration(const std::string& indent) {
    const std::string name = fmt::format("v{}", names_++);
    const std::string start = Value(Below(3));
    values_.push_back(name);
    variables_.push_back(name);
    return fmt::format("{}uint {} = {};\n", indent, name, start);
  }

  std::string Block(const std::string& indent, int depth, const std::string& first = "") {
    const std::vector<std::string> values = values_;
    const std::vector<std::string> variables = variables_;
    std::string text = "{\n" + first;
    for (int count = 1 + Below(2); count > 0; --count) text += Statement(indent + "  ", depth);
    values_ = values;
    variables_ = variables;
    return text + indent + '}';
  }

  std::string Loop(const std::string& indent, int depth) {
    const bool is_shared = depth == 1 && Below(2) == 0;  // counts with the k from the kernel's top
    const std::string counter = is_shared ? "k" : fmt::format("c{}", names_++);
    const std::string limit = OneOf({"n", "n", "n + 1", "3", "n - 5", "(i & 3)", "j"});
    const std::string hint = Below(6) == 0 ? indent + "#pragma unroll 2\n" : "";
    values_.push_back(counter);
    const std::string value = Value(1);
    const std::string first =
        OneOf({"", fmt::format("{}  OWN += {};\n", indent, value),
               fmt::format("{}  out[j * 32 + i] ^= {};\n", indent, value),
               fmt::format("{}  if ({} % 3 == 0) {};\n", indent, value, OneOf({"break", "continue"}))});
    const std::string body = Block(indent, depth, first);
    values_.pop_back();
    return fmt::format("{5}{0}for ({1}{2} = 0; {2} < {3}; {2}++) {4}\n", indent, is_shared ? "" : "int ",
                       counter, limit, body, hint);
  }

  std::string Statement(const std::string& indent, int depth) {
    const std::string value = Value(2);
    const std::string variable = OneOf(variables_);
    switch (Below(depth > 0 ? 12 : 7)) {
      case 0:
        return Declaration(indent);
      case 1:
        return fmt::format("{}OWN {} {};\n", indent, OneOf({"=", "+=", "*="}), value);
      case 2:
        return fmt::format("{}table[{} & 3] += {};\n", indent, Value(1), value);
      case 3:
        return fmt::format("{}atomic_add(&bins[{} & 7], {});\n", indent, variable, value);
      case 4:
        return fmt::format("{}{};\n", indent, OneOf({"bump(&" + variable + ')', variable + " += OWN"}));
      case 5:
      case 6:
        return fmt::format("{}{} {} {};\n", indent, variable, OneOf({"=", "+=", "^="}), value);
      case 7:
      case 8: {
        const std::string block = Block(indent, depth - 1);
        const std::string text = fmt::format("{}if ({} & 1) {}", indent, Value(Below(2)), block);
        return text + (Below(2) == 0 ? " else " + Block(indent, depth - 1) : "") + '\n';
      }
      default:
        return Loop(indent, depth - 1);
    }
  }

  std::string Sum(const std::string& indent) {
    const std::string sum = variables_.back();
    const std::string first = OneOf({"0", "j", "n"});
    values_.back() = "k";
    const std::string term = Value(2);
    values_.back() = sum;
    const std::string update =
        OneOf({sum + " += " + term, sum + " -= " + term, fmt::format("{0} = {1} + {0}", sum, term),
               fmt::format("if (k & 1) {} += {}", sum, term), fmt::format("{0} = {0} * 3 + {1}", sum, term)});
    return fmt::format("{}for (k = {}; k < 30 * n; k++) {};\n", indent, first, update);
  }

  std::string Tile() {
    const bool is_flat = Below(2) == 0;
    const auto element = [&](const std::string& row, const std::string& column) {
      return is_flat ? fmt::format("tile[{} * 16 + {}]", row, column)
                     : fmt::format("tile[{}][{}]", row, column);
    };
    const std::string text = fmt::format(
        "  local uint tile{};\n  {} = {};\n  barrier(CLK_LOCAL_MEM_FENCE);\n",
        is_flat ? "[4 * 16]" : "[4][1 << 4]", element("get_local_id(1)", "get_local_id(0)"), Value(2));
    const std::string row = '(' + Value(1) + " & 3)";
    values_.push_back(element(row, '(' + Value(1) + " & 7)"));
    const std::string declaration = Declaration("  ");
    return text + declaration + Statement("  ", 0);
  }

  std::string Ending(const std::string& indent) {
    std::string sum = "table[1]";
    for (const std::string& value : values_) sum += " + " + value;
    return fmt::format("{}OWN += {};\n", indent, sum);
  }

  std::mt19937 random_;
  std::vector<std::string> values_;     // that can be read here
  std::vector<std::string> variables_;  // that can be assigned to
  int names_ = 0;
};

}  // namespace clgauge::test

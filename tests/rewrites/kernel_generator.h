#pragma once

#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/rewrites/bench.h"

namespace clgauge::test {

inline const std::string kPrelude = R"(#define AT(index) in[(index) % 4096]
#define OWN out[j * 64 + i]
#define SEVEN 3 + 4
#define ROWS 4
#define FROM_GROUP(d) get_global_offset(d) + get_group_id(d) * get_local_size(d) + get_local_id(d)
typedef struct { uint low, high; } Pair;
uint scramble(uint value) { return value * 2654435761u >> 3; }
void bump(uint* value) { *value += 3; }
uint own_column(void) { return get_global_id(0); }
uint first_odd(global const uint* words, uint start) {
  for (uint at = start; at < start + 3; at++) {
    if (words[at] & 1) return at;
  }
  return 99;
}
)";

// Random kernels for up to 64 x 32 work-items, and n from 1 to 9. They have no races, even if `mine` is
// `out`. They compute in integers, and in floats that are small whole numbers, so every valid rewrite gives
// the same bits.
class KernelGenerator {
 public:
  enum class Kind {
    kAnything,
    kSum,      // starts with a long loop that mostly only adds
    kProduct,  // reduces over a row of one matrix and a column of another
    kSearch,   // walks a table
    kTile,     // passes values through local memory, in groups of 16 x 4
  };

  explicit KernelGenerator(unsigned seed) : random_(seed) {}

  std::string Kernel(const std::string& name, Kind kind) {
    values_ = {"i", "j", "n"};
    variables_.clear();
    std::string text = fmt::format("kernel void {}({}) {{\n", name, kParameters);
    text += OneOf({"  int i = get_global_id(0);\n  int j = get_global_id(1);\n",
                   "  const uint i = (uint)get_global_id(0), j = get_global_id(1);\n",
                   "  size_t i = get_global_id(0), j = get_global_id(1);\n",
                   "  int i = FROM_GROUP(0), j = get_global_id(1);\n",
                   "  int i, j;\n  i = own_column();\n  j = get_global_id(1);\n"});
    text += "  int k;\n  uint table[4] = {0};\n";
    if (kind == Kind::kTile) {
      text += Tile();
      return text + Ending() + "}\n";
    }
    const std::string test = OneOf({"i < 37 && j < n + 3", "i < 4 * n + 1", "i > 0 && j < 7", "n > 2"});
    const int guard = Below(4);
    if (guard == 1) text += fmt::format("  if (!({})) return;\n", test);
    std::string body = kind == Kind::kProduct ? Product() : "";
    body += Declaration();
    if (kind == Kind::kSum) body += Sum();
    if (kind == Kind::kSearch) body += Search();
    for (int count = kind == Kind::kAnything ? 2 + Below(3) : 1; count > 0; --count) body += Statement(2);
    if (guard == 3 && kind != Kind::kProduct) body += fmt::format("if ({} % 5 == 0) return;\n", Value(1));
    body += Ending();
    return text + (guard == 2 ? fmt::format("  if ({}) {{\n{}}}\n", test, body) : body) + "}\n";
  }

 private:
  int Below(std::size_t end) { return static_cast<int>(random_() % end); }
  std::string OneOf(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }
  std::string Name(const char* stem) { return fmt::format("{}{}", stem, names_++); }

  // One of the patterns, with these values for {0}, {1} and {2}.
  std::string Filled(const std::vector<std::string>& patterns, const std::string& a, const std::string& b,
                     const std::string& c = "") {
    return fmt::format(fmt::runtime(OneOf(patterns)), a, b, c);
  }

  std::string Value(int depth) {
    if (depth == 0) return Below(5) == 0 ? fmt::format("{}u", Below(9)) : "(uint)" + OneOf(values_);
    const std::string a = Value(depth - 1);
    const std::string b = Value(Below(static_cast<std::size_t>(depth)));
    return Filled({"({0} {2} {1})",
                   "({1} {2} {0})",
                   "({0} {2} {1})",
                   "AT({0})",
                   "in[({0} + i) & 63]",
                   "in[j * n + i + 1]",
                   "in[clamp((int)i - n, 0, 30) + j]",
                   "mine[j * 64 + i]",
                   "scramble({0})",
                   "({0} / n)",
                   "(uint)((int){0} % n)",
                   "({0} % ({1} | 1))",
                   "table[{0} & 3]",
                   "(uint)rint(pow((float)({0} & 7) + 1, 3))",
                   "({0} + (uint)get_global_size(0))",
                   "({0} * SEVEN)",
                   "(uint)(i > 2 ? in[i - 3] : {0})",
                   "(uint)({0} < {1} || (j > 0 && in[j - 1] & 1))",
                   "(uint)(uchar)({0} >> 3)",
                   "(uint)((ulong){0} * {1} >> 20)",
                   "first_odd(in, {0} & 255)",
                   "min({0}, {1})",
                   "(uint)(reals[{0} & 255] * 3 + 20)"},
                  a, b, OneOf({"+", "*", "^", "-"}));
  }

  std::string Declaration() {
    const std::string name = Name("v");
    const std::string start = Value(Below(3));
    values_.push_back(name);
    variables_.push_back(name);
    return fmt::format("uint {} = {};\n", name, start);
  }

  std::string Block(int depth, const std::string& first = "") {
    const std::vector<std::string> values = values_;
    const std::vector<std::string> variables = variables_;
    std::string text = "{\n" + first;
    for (int count = 1 + Below(2); count > 0; --count) text += Statement(depth);
    values_ = values;
    variables_ = variables;
    return text + "}\n";
  }

  std::string Loop(int depth) {
    const bool is_shared = depth == 1 && Below(2) == 0;  // counts with the k from the kernel's top
    const std::string counter = is_shared ? "k" : Name("c");
    const std::string limit = OneOf({"n", "n", "n + 1", "3", "n - 5", "(int)(i & 3)", "(int)j"});
    values_.push_back(counter);
    const std::string value = Value(1);
    const std::string first =
        Filled({"", "OWN += {0};\n", "out[j * 64 + i] ^= {0};\n", "if ({0} % 3 == 0) {1};\n"}, value,
               OneOf({"break", "continue", has_barriers_ ? "break" : "return"}));
    const std::string body = Block(depth, first);
    values_.pop_back();
    return (is_shared ? "" : "int " + counter + ";\n") +
           Filled({"for ({0} = 0; {0} < {1}; {0}++) {2}",
                   "#pragma unroll 2\nfor ({0} = 0; {0} < {1}; ++{0}) {2}",
                   "for ({0} = {1}; {0} > 0; {0} -= 2) {2}", "{0} = 0;\nwhile ({0}++ < {1}) {2}",
                   "{0} = 0;\ndo {2} while (++{0} < {1});\n"},
                  counter, limit, body);
  }

  std::string Statement(int depth) {
    const std::string value = Value(2);
    const std::string variable = OneOf(variables_);
    const std::string other = Value(1);
    if (Below(8) == 0) {
      return Filled(
          {"{{ uint loaded = AT({1}); uint next = loaded + i; {0} += next; }}\n",
           "{{ int at = i + n - 7; if (at < 0) at = 0; else if (at > 40) at = 40; {0} += in[at]; }}\n",
           "{{ Pair pair; pair.low = {1}; pair.high = pair.low + j; {0} -= pair.high; }}\n",
           "for (int tap = -2; tap < n; tap++) if ((int)i + tap >= 0) {0} += in[min((int)i + tap, 9 * "
           "n)];\n"},
          variable, other);
    }
    switch (Below(depth > 0 ? 13 : 8)) {
      case 0:
        return Declaration();
      case 1:
        return Filled({"OWN = {0};\n", "OWN += {0};\n", "OWN *= {0};\n", "table[{1} & 3] += {0};\n",
                       "atomic_add(&bins[{1} & 7], {0});\n"},
                      value, other);
      case 2:
        return Filled(
            {"{{ Pair pair = {{{1}, {2}}}, copy = pair; copy.low += pair.high; {0} ^= copy.low; }}\n",
             "{{ uint4 q = (uint4)({1}, {2}, 1, i); q.xy = q.yx * 3; {0} += (q + q.wzyx).y; }}\n",
             "{{ global uint* row = in + ({1} & 255); row++; {0} += row[2] + *row; }}\n",
             "#if ROWS > 5\n{0} = 1;\n#else\n{0} -= {1};\n#endif\n",
             "{{ bool odd = {1} & 1; if (!odd) {0} += {2}; }}\n"},
            variable, value, other);
      case 3:
        return Filled(
            {"bump(&{0});\n", "{0} += OWN;\n", "table[{1} & 3] += {0};\n", "atomic_inc(bins + ({1} & 7));\n"},
            variable, other);
      case 4:
        return Filled({"switch ({2} & 3) {{ case 0: {0} += 1; case 1: if ({0} & 1) break; {0} ^= {1}; break; "
                       "default: {0} *= 3; }}\n"},
                      variable, value, other);
      case 5:
      case 6:
      case 7:
        return Filled({"{0} = {1};\n", "{0} += {1};\n", "{0} ^= {1};\n"}, variable, value);
      case 8:
      case 9: {
        const std::string taken = Block(depth - 1);
        const std::string otherwise = Block(depth - 1);
        return Filled({"if ({0} & 1) {1}", "if ({0} & 1) {1} else {2}", "if (i < n + 20) {1}",
                       "if (j == 1) {1} else {2}"},
                      other, taken, otherwise);
      }
      default:
        return Loop(depth - 1);
    }
  }

  std::string Sum() {
    const std::string sum = variables_.back();
    const std::string first = OneOf({"0", "j", "n"});
    values_.back() = "k";
    const std::string term = OneOf({Value(2), "in[i * n + k]"});
    values_.back() = sum;
    const std::string update = Filled({"{0} += {1}", "{0} -= {1}", "{0} = {1} + {0}", "if (k & 1) {0} += {1}",
                                       "{0} = max({0}, {1})", "{0} = {0} * 3 + {1}"},
                                      sum, term);
    return Filled(
        {"for (k = {0}; k < 30 * n; k++) {1};\n", "k = {0};\nwhile (k <= 30 * n) {{ {1}; k += 1; }}\n"},
        first, update);
  }

  std::string Product() {
    const std::string row = "reals[j * n + k]";
    const std::string column = OneOf({"reals[k * 64 + i]", "reals[i * n + k]"});
    return Filled({"sums[j * 64 + i] *= 2;\nfor (k = 0; k < n; k++) sums[j * 64 + i] += {0} * {1};\n",
                   "for (k = 1; k < n; k++) sums[j * 64 + i] -= {0} * {1};\n",
                   "float least = INFINITY;\nfor (k = 0; k < n; k++) least = fmin(least, {0} + {1});\nsums[j "
                   "* 64 + i] = least;\n"},
                  row, column);
  }

  // The first 16 of `reals` rise, with ties.
  std::string Search() {
    const std::string key = fmt::format("float key = (int)({} % 13) - 6;\n", Value(1));
    return key + Filled({"for (k = 0; k < 3 * n; k++) {{ if (reals[k] {1} key) {{ {0} = k; break; }} }}\n",
                         "k = 1;\nwhile (k < 3 * n && key {1} reals[k]) k++;\n{0} = k;\n",
                         "for (k = 0; k < 3 * n; k++) {{ float entry = reals[k]; if (key {1} entry) break; "
                         "}}\n{0} = k;\n"},
                        variables_.back(), OneOf({">=", ">", "<", "<="}));
  }

  std::string Tile() {
    has_barriers_ = true;
    const bool is_flat = Below(2) == 0;
    const auto element = [&](const std::string& row, const std::string& column) {
      return fmt::format(fmt::runtime(is_flat ? "tile[{} * 16 + {}]" : "tile[{}][{}]"), row, column);
    };
    const std::string own = element("y", "x");
    const std::string barrier = "barrier(CLK_LOCAL_MEM_FENCE);\n";
    std::string text = fmt::format("local uint tile{};\nint x = get_local_id(0), y = get_local_id(1);\n",
                                   is_flat ? "[ROWS * 16]" : "[ROWS][1 << 4]");
    text += Declaration();
    text += fmt::format("{} = {};\n{}", own, Value(2), barrier);
    const std::string sum = variables_.back();
    text += OneOf(
        {fmt::format("for (int gap = 1; gap < 16; gap *= 2) {{\nif (x % (2 * gap) == 0) {} += {};\n{}}}\n",
                     own, element("y", "x + gap"), barrier),
         fmt::format("for (int gap = 8; gap > 0; gap /= 2) {{\nif (x < gap) {} ^= {};\n{}}}\n", own,
                     element("y", "x + gap"), barrier),
         fmt::format("if (x == 3) for (k = 4; k < 16; k++) {} += {};\n{}", own, element("y", "k"), barrier),
         fmt::format("for (int pass = 0; pass < n; pass++) {{\nif (x > 0) {0} += {1};\n{2}if (pass == 2) "
                     "break;\nif (x >= pass) {3} = {0};\n{2}}}\n",
                     sum, element("y", "max(x - 1, 0)"), barrier, own),
         fmt::format("for (k = 0; k < ROWS; k++) {} += {} * {};\n", sum, element("y", "k"),
                     element("k", "x"))});
    const std::string row = '(' + Value(1) + " & 3)";
    values_.push_back(element(row, '(' + Value(1) + " & 15)"));
    text += Statement(1);
    has_barriers_ = false;
    return text;
  }

  std::string Ending() {
    std::string sum = "table[1]";
    for (const std::string& value : values_) sum += " + " + value;
    return fmt::format("OWN += {};\n", sum);
  }

  std::mt19937 random_;
  std::vector<std::string> values_;     // that can be read here
  std::vector<std::string> variables_;  // that can be assigned to
  bool has_barriers_ = false;
  int names_ = 0;
};

}  // namespace clgauge::test

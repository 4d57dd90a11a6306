#include "source/schedules/vector_functions.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "source/nest/print.h"
#include "support/text.h"

namespace clgauge::source::nest {
namespace {

constexpr const char* kInline = "__attribute__((always_inline))\n";

Expr CallOwn(std::string name, const Type& type, std::vector<Expr> arguments) {
  return Expr({Op::kCall, type.Plain(), std::move(arguments), std::move(name), 1});
}

Expr Numbers(std::int64_t lanes) {
  std::vector<Expr> numbers;
  for (std::int64_t lane = 0; lane < lanes; ++lane) numbers.emplace_back(lane);
  return List(kInt.WithLanes(lanes), std::move(numbers));
}

// The pattern for each lane, with its name for {0}, four to a line.
std::string EachLane(std::int64_t lanes, const char* pattern, const char* separator, const char* line_break) {
  std::string text;
  for (std::int64_t lane = 0; lane < lanes; ++lane) {
    if (lane > 0) text += lane % 4 == 0 ? line_break : separator;
    text += fmt::format(fmt::runtime(pattern), fmt::format("s{:x}", lane));
  }
  return text;
}

// How many elements may be read and written back, whichever lanes are on. No other thread sees local memory,
// since these kernels run in groups of one.
Expr OwnLength(Scheduling& scheduling, const Flat& flat) {
  const Type& element = *flat.pointer.type().element;
  if (!flat.root.type().is_pointer()) return flat.root.type().Size() / element.Size();
  if (element.space != Space::kLocal || !scheduling.IsParameter(flat.root)) return 0;
  return scheduling.AddArgument(flat.root->text + "_bytes",
                                contract::BytesOf(scheduling.IndexOf(flat.root))) /
         element.Size();
}

struct Spelling {
  std::string vector;
  std::string ints;
  std::string suffix;  // of the function's name
  std::string run;     // declares `first` and `is_run`, and begins the test for one wide access
};

Spelling SpellingOf(Scheduling& scheduling, const Type& element, const Expr& mask) {
  const std::int64_t lanes = mask.type().count;
  const std::string space = Declaration(kVoid.In(element.space));
  Spelling spelling{Declaration(element.WithLanes(lanes)), Declaration(mask.type())};
  spelling.suffix = (space == "void" ? "private" : space.substr(0, space.find(' '))) + '_' + spelling.vector;
  // The ends are the likeliest lanes to be off.
  spelling.run = fmt::format(
      "  int first = base + offsets.s{0:x} - {0};\n"
      "  {1} in_run = offsets - (offsets.s{0:x} - {0}) == {2};\n",
      lanes / 2, spelling.ints, Print(Numbers(lanes)));
  AllOn(scheduling, mask);
  return spelling;
}

}  // namespace

Expr LaneNumbers(Scheduling& scheduling, std::int64_t lanes, std::int64_t stride) {
  Block& statics = scheduling.kernel.statics;
  auto let = std::ranges::find(statics, Numbers(lanes), &Stmt::value);
  if (let == statics.end())
    let = statics.insert(let, Let(Variable("lanes", kInt.WithLanes(lanes)), Numbers(lanes)));
  return stride == 1 ? let->target : Binary("*", let->target, stride);
}

Expr LoadLanes(Scheduling& scheduling, const Elements& elements, const Expr& mask) {
  const std::int64_t lanes = mask.type().count;
  Type element = *elements.flat.pointer.type().element;
  element.is_const = element.space != Space::kConstant;
  const Spelling words = SpellingOf(scheduling, element, mask);
  std::string greatest;
  for (std::int64_t half = lanes / 2; half > 0; half /= 2) {
    greatest += fmt::format("    {0} on{1} = max(on{2}.lo, on{2}.hi);\n", Declaration(kInt.WithLanes(half)),
                            half, 2 * half == lanes ? "" : std::to_string(2 * half));
  }
  const auto text = [&](const std::string& name) {
    return fmt::format(
        "{inline}{vector} {name}({pointer}, int length, int base, {ints} offsets, {ints} mask) {{\n{run}"
        "  bool is_inside = first >= 0 && first <= length - {lanes};\n"
        "  if ({all}(in_run & mask) || (is_inside && {all}(in_run | ~mask))) return vload{lanes}(0, p + "
        "first);\n"
        "  {ints} at = base + offsets;\n"
        "  if (!{all}(mask)) {{\n"
        "    // The other lanes read what one of these does.\n"
        "    {ints} on = at | ~mask;\n{greatest}"
        "    if (on1 < 0) return 0;\n"
        "    at = mask ? at : on1;\n  }}\n"
        "  return ({vector})({each});\n}}",
        fmt::arg("inline", kInline), fmt::arg("vector", words.vector), fmt::arg("name", name),
        fmt::arg("pointer", Declaration(PointerTo(element), "p")), fmt::arg("ints", words.ints),
        fmt::arg("run", words.run), fmt::arg("lanes", lanes), fmt::arg("all", AllOn(scheduling, mask)->text),
        fmt::arg("greatest", greatest), fmt::arg("each", EachLane(lanes, "p[at.{0}]", ", ", ",\n      ")));
  };
  const std::string name = scheduling.AddFunction(
      "load_" + words.suffix, "p[base + offsets] in the lanes of the mask: in one piece where it can be.",
      text);
  return CallOwn(
      name, element.WithLanes(lanes),
      {elements.flat.pointer, OwnLength(scheduling, elements.flat), elements.first, elements.offsets, mask});
}

Stmt StoreLanes(Scheduling& scheduling, const Elements& elements, const Expr& mask, const Expr& values) {
  const std::int64_t lanes = mask.type().count;
  const Type& element = *elements.flat.pointer.type().element;
  const Spelling words = SpellingOf(scheduling, element, mask);
  const std::string chooses =
      Print(Convert(scheduling, TruthType(values.type()), Variable("mask", mask.type())));
  const auto text = [&](const std::string& name) {
    return fmt::format(
        "{inline}void {name}({pointer}, int length, int base, {ints} offsets, {ints} mask, {vector} values) "
        "{{\n{run}"
        "  if ({all}(in_run & mask)) {{\n"
        "    vstore{lanes}(values, 0, p + first);\n"
        "  }} else if (first >= 0 && first <= length - {lanes} && {all}(in_run | ~mask)) {{\n"
        "    vstore{lanes}({chooses} ? values : vload{lanes}(0, p + first), 0, p + first);\n"
        "  }} else {{\n"
        "    {ints} at = base + offsets;\n"
        "    {each}\n  }}\n}}",
        fmt::arg("inline", kInline), fmt::arg("vector", words.vector), fmt::arg("name", name),
        fmt::arg("pointer", Declaration(PointerTo(element), "p")), fmt::arg("ints", words.ints),
        fmt::arg("run", words.run), fmt::arg("lanes", lanes), fmt::arg("all", AllOn(scheduling, mask)->text),
        fmt::arg("chooses", chooses),
        fmt::arg("each", EachLane(lanes, "if (mask.{0}) p[at.{0}] = values.{0};", "\n    ", "\n    ")));
  };
  const std::string name = scheduling.AddFunction(
      "store_" + words.suffix,
      "p[base + offsets] = values in the lanes of the mask: in one piece where it can be.", text);
  return Do(CallOwn(name, kVoid,
                    {elements.flat.pointer, OwnLength(scheduling, elements.flat), elements.first,
                     elements.offsets, mask, values}));
}

Expr DivideLanes(Scheduling& scheduling, const Expr& dividends, const Expr& divisor) {
  const Type& type = dividends.type();
  if (!scheduling.device().has_fp64 || type.bytes != kInt.bytes) return {};
  const Type doubles{.kind = Type::Kind::kFloat, .bytes = 8, .count = type.count};
  const std::string wide = Print(Convert(scheduling, doubles, Variable("x", type)));
  const std::string whole = Print(Convert(scheduling, type, Variable("quotients", doubles)));
  // A true quotient that is no whole number lies at least 2^-32 of itself below the next one.
  const auto text = [&](const std::string& name) {
    return fmt::format(
        "{0}{1} {2}({1} x, {3} divisor) {{\n  {4} quotients = {5} * ((double)0x100000000010L / "
        "0x100000000000L / divisor);\n  return {6};\n}}",
        kInline, Declaration(type), name, Declaration(type.WithLanes(1)), Declaration(doubles), wide, whole);
  };
  const std::string name = scheduling.AddFunction(
      "divide_" + Declaration(type),
      "Exact: the reciprocal is too large by 2^-40, which outweighs all rounding.", text);
  return CallOwn(name, type, {dividends, divisor});
}

Expr AllOn(Scheduling& /*scheduling*/, const Expr& mask) { return Call("all", kInt, {mask}); }
Expr AnyOn(Scheduling& /*scheduling*/, const Expr& mask) { return Call("any", kInt, {mask}); }
Expr Convert(Scheduling& /*scheduling*/, const Type& type, const Expr& vector) { return Cast(type, vector); }

}  // namespace clgauge::source::nest

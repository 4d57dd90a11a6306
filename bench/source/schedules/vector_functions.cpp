#include "source/schedules/vector_functions.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/args.h>
#include <fmt/format.h>

#include "source/nest/print.h"

namespace clgauge::source::nest {
namespace {

// A function's text, in fmt's syntax with the words of Spelt().
struct Pattern {
  const char* name;
  const char* comment;
  const char* text;
};

// PoCL's own any, all, vload and vstore take a vector apart.
constexpr Pattern kAllOn{"all_of_{lanes}", "Whether all lanes of a mask are on.",
                         R"(bool {name}({ints} mask) {{
{both}  return as_long(mask2) == -1;
}})"};

constexpr Pattern kAnyOn{"any_of_{lanes}", "Whether any lane of a mask is on.", R"(bool {name}({ints} mask) {{
{either}  return as_long(mask2) != 0;
}})"};

constexpr Pattern kRead{"read_{space}_{vector}", "As vload{lanes}, in one access.",
                        R"({vector} {name}({source}) {{
  typedef struct __attribute__((packed, may_alias)) {{ {vector} values; }} Unaligned;
  return (({qualifier}const Unaligned*)p)->values;
}})"};

constexpr Pattern kWrite{"write_{space}_{vector}", "As vstore{lanes}, in one access.",
                         R"(void {name}({target}, {vector} values) {{
  typedef struct __attribute__((packed, may_alias)) {{ {vector} values; }} Unaligned;
  (({qualifier}Unaligned*)p)->values = values;
}})"};

// These look for a run from the middle lane, since the ends are the likeliest to be off.
constexpr Pattern kGather{
    "gather_{space}_{vector}",
    "p[base + offsets] in the lanes of the mask. It may read any of the first `length` elements.",
    R"({vector} {name}({source}, int length, int base, {ints} offsets, {ints} mask) {{
  int shift = offsets.s{half:x} - {half}, first = base + shift;
  {ints} in_run = offsets - shift == {numbers};
  if (first >= 0 && first <= length - {lanes} ? {all}(in_run | ~mask) : {all}(in_run & mask)) {{
    return {read}(p + first);
  }}
  {ints} at = base + offsets;
  if (!{all}(mask)) {{
    // The other lanes read what one of these does.
    {ints} on{lanes} = at | ~mask;
{greatest}    if (on1 < 0) return 0;
    at = mask ? at : on1;
  }}
  return ({vector})({elements});
}})"};

constexpr Pattern kScatter{
    "scatter_{space}_{vector}",
    "p[base + offsets] = values in the lanes of the mask. It may rewrite any of the first `length` elements.",
    R"(void {name}({target}, int length, int base, {ints} offsets, {ints} mask, {vector} values) {{
  int shift = offsets.s{half:x} - {half}, first = base + shift;
  {ints} in_run = offsets - shift == {numbers};
  if (first >= 0 && first <= length - {lanes} && {all}(in_run | ~mask)) {{
    {write}(p + first, {chosen} ? values : {read}(p + first));
  }} else if ({all}(in_run & mask)) {{
    {write}(p + first, values);
  }} else {{
    {ints} at = base + offsets;
{stores}  }}
}})"};

// A quotient that is no whole number lies at least 2^-32 of itself below the next one.
constexpr Pattern kDivide{"divide_{vector}",
                          "Exact: the reciprocal is too large by 2^-40, which outweighs all rounding.",
                          R"({vector} {name}({vector} x, {scalar} divisor) {{
  return convert_{vector}(convert_double{lanes}(x) * ((double)0x10000000001L / 0x10000000000L / divisor));
}})"};

Expr Numbers(std::int64_t lanes) {
  std::vector<Expr> numbers;
  for (std::int64_t lane = 0; lane < lanes; ++lane) numbers.emplace_back(lane);
  return List(kInt.WithLanes(lanes), std::move(numbers));
}

// Lines that combine the halves of a vector, down to `last` lanes.
std::string Halving(std::int64_t lanes, std::int64_t last, const char* line, const std::string& whole,
                    const std::string& stem) {
  std::string text;
  for (std::int64_t half = lanes / 2; half >= last; half /= 2) {
    text += fmt::format(fmt::runtime(line), Declaration(kInt.WithLanes(half), stem + std::to_string(half)),
                        2 * half == lanes ? whole : stem + std::to_string(2 * half));
  }
  return text;
}

using Words = fmt::dynamic_format_arg_store<fmt::format_context>;

Words Spelt(Type element, std::int64_t lanes) {
  element.is_const = false;
  const std::string qualifier =
      Declaration(kVoid.In(element.space)).substr(0, Declaration(kVoid.In(element.space)).size() - 4);
  const std::string scalar = Declaration(element.Plain());
  const Type vector = element.WithLanes(lanes);
  std::string elements;
  std::string stores;
  for (std::int64_t lane = 0; lane < lanes; ++lane) {
    elements += fmt::format("{}p[at.s{:x}]", lane == 0 ? "" : lane % 8 == 0 ? ",\n      " : ", ", lane);
    stores += fmt::format("    if (mask.s{0:x}) p[at.s{0:x}] = values.s{0:x};\n", lane);
  }
  const std::vector<std::pair<const char*, std::string>> texts{
      {"scalar", scalar},
      {"vector", Declaration(vector)},
      {"ints", Declaration(kInt.WithLanes(lanes))},
      {"qualifier", qualifier},
      {"space", qualifier.empty() ? "private" : qualifier.substr(0, qualifier.size() - 1)},
      {"source", qualifier + "const " + scalar + "* p"},
      {"target", qualifier + scalar + "* p"},
      {"numbers", Print(Numbers(lanes))},
      {"chosen", Print(Cast(TruthType(vector), Variable("mask", kInt.WithLanes(lanes))))},
      {"elements", elements},
      {"stores", stores},
      {"both", Halving(lanes, 2, "  {0} = {1}.lo & {1}.hi;\n", "mask", "mask")},
      {"either", Halving(lanes, 2, "  {0} = {1}.lo | {1}.hi;\n", "mask", "mask")},
      {"greatest", Halving(lanes, 1, "    {0} = max({1}.lo, {1}.hi);\n", fmt::format("on{}", lanes), "on")}};
  Words words;
  for (const auto& [name, text] : texts) words.push_back(fmt::arg(name, text));
  words.push_back(fmt::arg("lanes", lanes));
  words.push_back(fmt::arg("half", lanes / 2));
  return words;
}

// Adds the function for vectors of this element, after those that it calls. Returns its name.
std::string Define(Scheduling& scheduling, const Pattern& pattern, const Type& element, std::int64_t lanes) {
  Words words = Spelt(element, lanes);
  for (const auto& [word, called] : {std::pair("all", &kAllOn), {"read", &kRead}, {"write", &kWrite}}) {
    if (std::string_view(pattern.text).find(fmt::format("{{{}}}", word)) == std::string_view::npos) continue;
    words.push_back(fmt::arg(word, Define(scheduling, *called, element, lanes)));
  }
  return scheduling.AddFunction(
      fmt::vformat(pattern.name, words), fmt::vformat(pattern.comment, words), [&](const std::string& name) {
        words.push_back(fmt::arg("name", name));
        return "__attribute__((always_inline))\n" + fmt::vformat(pattern.text, words);
      });
}

Expr CallOwn(std::string name, const Type& type, std::vector<Expr> arguments) {
  return Expr({Op::kCall, type.Plain(), std::move(arguments), std::move(name), 1});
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

}  // namespace

Expr LaneNumbers(Scheduling& scheduling, std::int64_t lanes, std::int64_t stride) {
  Block& statics = scheduling.kernel.statics;
  auto let = std::ranges::find(statics, Numbers(lanes), &Stmt::value);
  if (let == statics.end())
    let = statics.insert(let, Let(Variable("lanes", kInt.WithLanes(lanes)), Numbers(lanes)));
  return stride == 1 ? let->target : Binary("*", let->target, stride);
}

Expr ReadRun(Scheduling& scheduling, const Expr& start, std::int64_t lanes) {
  const Type& element = *start.type().element;
  return CallOwn(Define(scheduling, kRead, element, lanes), element.WithLanes(lanes), {start});
}

Stmt WriteRun(Scheduling& scheduling, const Expr& start, const Expr& values) {
  return Do(CallOwn(Define(scheduling, kWrite, *start.type().element, values.type().count), kVoid,
                    {start, values}));
}

Expr Gather(Scheduling& scheduling, const Elements& elements, const Expr& mask) {
  const auto& [flat, first, offsets] = elements;
  const Type& element = *flat.pointer.type().element;
  return CallOwn(Define(scheduling, kGather, element, mask.type().count),
                 element.WithLanes(mask.type().count),
                 {flat.pointer, OwnLength(scheduling, flat), first, offsets, mask});
}

Stmt Scatter(Scheduling& scheduling, const Elements& elements, const Expr& mask, const Expr& values) {
  const auto& [flat, first, offsets] = elements;
  return Do(CallOwn(Define(scheduling, kScatter, *flat.pointer.type().element, mask.type().count), kVoid,
                    {flat.pointer, OwnLength(scheduling, flat), first, offsets, mask, values}));
}

Expr DivideLanes(Scheduling& scheduling, const Expr& dividends, const Expr& divisor) {
  const Type& type = dividends.type();
  if (!scheduling.kernel.has_doubles || type.bytes != kInt.bytes) return {};
  return CallOwn(Define(scheduling, kDivide, type.WithLanes(1), type.count), type, {dividends, divisor});
}

Expr AllOn(Scheduling& scheduling, const Expr& mask) {
  return CallOwn(Define(scheduling, kAllOn, kInt, mask.type().count), kBool, {mask});
}
Expr AnyOn(Scheduling& scheduling, const Expr& mask) {
  return CallOwn(Define(scheduling, kAnyOn, kInt, mask.type().count), kBool, {mask});
}

}  // namespace clgauge::source::nest

// Local memory has 32 banks, so a column of an array with rows of even length lies in few of them. One more
// element in each row spreads it over all. An array that shows no rows gets a gap after every 32 elements.
#include <algorithm>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/schedules/scheduling.h"
#include "support/text.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kBanks = 32;

Expr ArrayUnder(const Expr& element) { return element.Is(Op::kIndex) ? ArrayUnder(element[0]) : element; }

// Whether the array is only ever indexed down to an element, of which only an atomic takes the address.
bool IsOnlyIndexed(const Expr& array, const Block& body) {
  const auto is_element = [&](const Expr& part) {
    return part.Is(Op::kIndex) && !part.type().is_array() && ArrayUnder(part) == array;
  };
  bool is_addressed = false;
  const Block others = Replace(body, [&](const Expr& part) -> Expr {
    if (IsCall(part, CallKind::kAtomic) && part[0].Is(Op::kAddress) && is_element(part[0][0]))
      return Zero(part.type());
    is_addressed = is_addressed || (part.Is(Op::kAddress) && Mentions(part, array));
    return is_element(part) ? Variable("", part.type()) : Expr();
  });
  return Mentions(body, array) && !is_addressed && !Mentions(others, array);
}

// Void if its rows need nothing.
Type WithLongerRows(const Type& array) {
  if (!array.element->is_array())
    return array.count % 2 == 0 ? ArrayOf(*array.element, array.count + 1) : kVoid;
  const Type row = WithLongerRows(*array.element);
  return row == kVoid ? row : ArrayOf(row, array.count);
}

// The array that takes its place. Null if it stays as it is.
Expr Padded(Scheduling& scheduling, const Expr& array, bool is_flat) {
  const Type& type = array.type();
  if (!type.element || type.element->space != Space::kLocal || type.element->is_array() == is_flat ||
      !IsOnlyIndexed(array, scheduling.kernel.body))
    return {};
  if (is_flat && type.is_array())
    return Variable(array->text, ArrayOf(*type.element, type.count + type.count / kBanks));
  if (is_flat) {
    const std::size_t index = scheduling.IndexOf(array);
    const contract::Expression bytes = contract::BytesOf(index);
    const std::int64_t size = type.element->Size();
    scheduling.terms.rule.arguments.push_back({index, array->text, contract::ArgumentRule::Type::kLocalMemory,
                                               bytes + FloorDiv(bytes, size * kBanks) * size});
    return array;
  }
  if (!type.is_array() || WithLongerRows(type) == kVoid) return {};
  scheduling.RequireLocalSize();  // in a larger group, an index may run on into the next row
  return Variable(array->text, WithLongerRows(type));
}

void Pad(Scheduling& scheduling, const PadLocalArrays& parameters) {
  Kernel& kernel = scheduling.kernel;
  Substitution padded;
  std::vector<std::string> names;
  std::vector<Expr> arrays = kernel.parameters;
  for (const Stmt& let : kernel.statics) arrays.push_back(let.target);
  for (const Expr& array : arrays) {
    const Expr other = Padded(scheduling, array, parameters.is_flat);
    if (!other) continue;
    padded[array] = other;
    names.push_back(array->text);
  }
  if (names.empty()) throw Decline("it has no local array that could be padded");
  const Replacer spread = [&](const Expr& part) -> Expr {
    if (padded.contains(part)) return padded.at(part);
    if (!parameters.is_flat || !part.Is(Op::kIndex) || !padded.contains(part[0])) return {};
    const Expr index = Replace(part[1], spread);
    return Index(padded.at(part[0]), index + index / kBanks);
  };
  kernel.statics = Substitute(kernel.statics, padded);
  kernel.body = Replace(kernel.body, spread);
  scheduling.summary = parameters.is_flat
                           ? fmt::format("leave a gap after every {} elements of {}", kBanks, Listed(names))
                           : fmt::format("pad the rows of {} by one element", Listed(names));
  scheduling.line = InnermostLine(kernel.body, [&](const Access& access) {
    return std::ranges::any_of(padded,
                               [&](const auto& array) { return Mentions(access.place, array.second); });
  });
}

const Registration kPad(Pad);

}  // namespace
}  // namespace clgauge::source::nest

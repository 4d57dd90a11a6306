// Atomics on few addresses wait for each other. Each group adds to a copy of its own in local memory, and
// then adds that to the buffer once.
#include <algorithm>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/definitions.h"
#include "source/nest/effects.h"
#include "source/nest/hazards.h"
#include "source/schedules/relaunch.h"
#include "support/text.h"

namespace clgauge::source::nest {
namespace {

// The address, if a statement is an atomic that adds to an element of the buffer and drops the old value.
Expr AddsAt(const Stmt& one, const Expr& buffer) {
  const auto adds = [&](const char* name) { return one.value->text.ends_with(name); };
  if (!one.Is(Kind::kCall) || !IsCall(one.value, CallKind::kAtomic) ||
      std::ranges::none_of(std::array{"add", "sub", "inc", "dec"}, adds))
    return {};
  const Expr place = Index(one.value[0], 0);
  return place.Is(Op::kIndex) && place[0] == buffer ? place[1] : Expr();
}

// With the copy in place of the buffer. Nothing if it is used in any other way.
std::optional<Block> AddingTo(const Expr& copy, const Expr& buffer, Scheduling& scheduling) {
  std::optional<Line> line;
  Block body = Rewrite(scheduling.kernel.body, [&](Stmt one) -> Block {
    if (const Expr index = AddsAt(one, buffer)) {
      std::vector<Expr> operands = one.value->operands;
      operands[0] = AddressOf(Index(copy, index));
      one.value = WithOperands(one.value, std::move(operands));
      line = one.line;
    }
    return {std::move(one)};
  });
  if (!line || Mentions(body, buffer) || !scheduling.TryRequireUnaliased(buffer, body, true))
    return std::nullopt;
  scheduling.line = line;
  return body;
}

void GatherInGroups(Scheduling& scheduling, const GatherAtomics& /*parameters*/) {
  Kernel& kernel = scheduling.kernel;
  RequireIndependentWorkItems(kernel);
  const auto [id, size] = PlaceInGroup(scheduling);
  Block before;
  Block after{Barrier()};
  std::vector<std::string> names;
  for (const Expr& buffer : kernel.parameters) {
    if (!buffer.type().is_pointer() || buffer.type().element->space != Space::kGlobal) continue;
    const Type element = buffer.type().element->Plain();
    const contract::Expression bytes = contract::BytesOf(scheduling.IndexOf(buffer));
    const std::int64_t length = scheduling.GreatestOf(bytes).value_or(0) / kInt.bytes;
    if (!(element == kInt || element == kUint) || length == 0 ||
        length * kInt.bytes > FreeLocalBytes(scheduling))
      continue;
    const Expr copy = Variable(buffer->text + "_of_group", ArrayOf(element.In(Space::kLocal), length));
    std::optional<Block> body = AddingTo(copy, buffer, scheduling);
    if (!body) continue;
    // A shorter buffer is safe, since only the bins that were added to are passed on.
    scheduling.terms.Require(contract::AtMost{bytes, length * kInt.bytes});
    kernel.body = std::move(*body);
    kernel.statics.push_back(Commented("The group adds here, and then once to the buffer.", Let(copy)));
    const Expr bin = Variable("bin", kInt);
    const Expr sum = Index(copy, bin);
    Append(before, Clone({For(bin, id, length, size, {Assign(sum, 0)})}));
    after.push_back(For(bin, id, length, size,
                        {If(sum, {Do(Call("atomic_add", element, {AddressOf(Index(buffer, bin)), sum}))})}));
    names.push_back(buffer->text);
  }
  if (names.empty()) throw Decline("it has no small buffer that it only adds to with atomics");
  before.push_back(Barrier());
  Append(before, std::move(kernel.body));
  Append(before, std::move(after));
  kernel.body = std::move(before);
  scheduling.summary = fmt::format("gather the atomics on {} in local memory first", Listed(names));
}

const Registration kGatherInGroups(GatherInGroups);

}  // namespace
}  // namespace clgauge::source::nest

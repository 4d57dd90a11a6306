// Registers cannot be indexed, so a GPU puts a private array with a computed index in its slowest memory.
// This gives each work-item a column of a local array, where neighbours use different banks.
#include <algorithm>
#include <bit>
#include <utility>

#include "source/nest/effects.h"
#include "source/nest/hazards.h"
#include "source/nest/loops.h"
#include "source/schedules/relaunch.h"
#include "source/schedules/scalarise.h"
#include "support/text.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kUsualGroupSize = 64;

// The private arrays of numbers with an index that is no constant, even once short loops are unrolled.
std::set<Expr> ArraysInMemory(Scheduling& scheduling) {
  const Block& body = scheduling.kernel.body;
  const Definitions definitions(body);
  const std::set<Expr> declared = DeclaredIn(body);
  const std::set<Expr> addressed = AddressedIn(body);
  std::set<Expr> unrolled;
  std::set<Expr> arrays;
  const auto is_unknown = [&](const Expr& part) {
    return part.Is(Op::kCall) || (part.Is(Op::kVariable) && !unrolled.contains(part));
  };
  Visit(body, [&](const Stmt& one) {
    if (PassesOf(one, definitions)) unrolled.insert(one.target);
    for (const Expr& whole : PartsOf(one)) {
      Visit(whole, [&](const Expr& part) {
        const Expr owner = part.Is(Op::kIndex) && part[0].type().is_array() ? OwnerOf(part) : Expr();
        if (!declared.contains(owner) || addressed.contains(owner) || !owner.type().is_array() ||
            !AnyPart(definitions.Resolve(part[1]), is_unknown))
          return;
        if (!owner.type().Innermost().is_number()) return;
        arrays.insert(owner);
        scheduling.line = one.line;
      });
    }
  });
  return arrays;
}

// The size of the groups: as they are if the kernel depends on that, and else small enough.
std::int64_t FitGroups(Scheduling& scheduling, std::int64_t bytes_each) {
  const std::int64_t most = FreeLocalBytes(scheduling) / bytes_each;
  if (CooperationIn(scheduling.kernel)) {
    const auto [x, y, z] = scheduling.RequireLocalSize();
    if (x * y * z <= most) return x * y * z;
  } else if (most > 0) {
    const std::size_t group = std::bit_floor(static_cast<std::size_t>(std::min(most, kUsualGroupSize)));
    Rebind(scheduling, {group});
    return static_cast<std::int64_t>(group);
  }
  throw Decline("its private arrays do not fit in local memory");
}

void MoveToLocalMemory(Scheduling& scheduling, const MovePrivateArrays& /*parameters*/) {
  Kernel& kernel = scheduling.kernel;
  RequireIndependentWorkItems(kernel);
  const std::set<Expr> arrays = ArraysInMemory(scheduling);
  if (arrays.empty()) throw Decline("it has no private array with a computed index that could move");
  std::int64_t bytes = 0;
  std::vector<std::string> names;
  for (const Expr& array : arrays) {
    bytes += array.type().Size();
    names.push_back(array->text);
  }
  const std::int64_t group = FitGroups(scheduling, bytes);
  Block body;
  const Expr column = Declare(body, "column", PlaceInGroup(scheduling).first);
  Append(body,
         Rewrite(WithColumns(kernel.body, arrays, {column, group}, Space::kLocal), [&](Stmt one) -> Block {
           if (!one.Is(Kind::kLet) || one.target.type().space != Space::kLocal) return {std::move(one)};
           kernel.statics.push_back(Commented("Each work-item has a column.", std::move(one)));
           return {};
         }));
  kernel.body = std::move(body);
  scheduling.summary = fmt::format("move {} to local memory", Listed(names));
}

const Registration kMoveToLocalMemory(MoveToLocalMemory);

}  // namespace
}  // namespace clgauge::source::nest

// A GPU computes a 64-bit product in several steps, and holds it in two registers. An index into a buffer of
// fewer than 2^31 elements needs only its lower half, and the compiler drops the rest once it is told so.
#include <utility>

#include "source/nest/definitions.h"
#include "source/schedules/scheduling.h"

namespace clgauge::source::nest {
namespace {

void UseIntIndices(Scheduling& scheduling, const NarrowIndices& /*parameters*/) {
  const Definitions definitions(scheduling.kernel.body);
  const auto is_long_product = [](const Expr& part) {
    return part.Is(Op::kBinary, "*") && part.type().is_integer() && part.type().bytes > kInt.bytes;
  };
  Line line;
  const Replacer narrow = [&](const Expr& part) -> Expr {
    if (part.Is(Op::kAddress)) return part;  // it may lie outside of the buffer
    if (!part.Is(Op::kIndex) || !scheduling.IsParameter(part[0]) || part[1].type().bytes <= kInt.bytes ||
        !AnyPart(definitions.Resolve(part[1]), is_long_product)) {
      return {};
    }
    scheduling.RequireIntIndices(part[0], part.type().Size());
    scheduling.line = line;
    return Index(part[0], Cast(kInt, Replace(part[1], narrow)));
  };
  scheduling.kernel.body = Rewrite(scheduling.kernel.body, [&](Stmt one) {
    line = one.line;
    return Replace(Block{std::move(one)}, narrow);
  });
  if (!scheduling.line) throw Decline("it has no index with a 64-bit product");
  scheduling.summary = "compute indices in 32 bits";
}

const Registration kUseIntIndices(UseIntIndices);

}  // namespace
}  // namespace clgauge::source::nest

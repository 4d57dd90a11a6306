// Once a nest of loops is written out, its indices are constants. The compiler then sees which store each
// load meets, and keeps local memory in registers between two barriers.
#include <algorithm>
#include <map>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/hazards.h"
#include "source/schedules/staging.h"

namespace clgauge::source::nest {
namespace {

// Follows a loop with its counters' values, so it also knows triangles, and counters that double or fall.
class WrittenOut {
 public:
  explicit WrittenOut(const Definitions& definitions) : definitions_(definitions) {}

  // Whether the source shows the passes of all its loops, and they are not too many.
  bool Fits(const Stmt& one) {
    constexpr int kMostStatements = 1024;
    if (++statements_ > kMostStatements) return false;
    if (!one.Is(Kind::kLoop)) return Fits(one.body) && Fits(one.otherwise);
    if (!one.target || one.unroll > 0) return false;
    for (auto counter = ValueOf(one.value); counter; counter = ValueOf(one.next)) {
      counters_[one.target] = *counter;
      const std::optional<std::int64_t> goes_on = ValueOf(one.condition);
      if (goes_on == 0) return true;
      if (!goes_on || ++statements_ > kMostStatements || !Fits(one.body)) break;
    }
    return false;
  }

 private:
  bool Fits(const Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& one) { return Fits(one); });
  }

  std::optional<std::int64_t> ValueOf(const Expr& integer) const {
    return ConstantOf(definitions_.Resolve(integer), [&](const Expr& leaf) {
      return counters_.contains(leaf) ? std::optional(counters_.at(leaf)) : std::nullopt;
    });
  }

  const Definitions& definitions_;
  std::map<Expr, std::int64_t> counters_;
  int statements_ = 0;
};

void HintNests(Scheduling& scheduling, const Definitions& definitions, Block& block, bool is_in_nest) {
  for (Stmt& one : block) {
    const bool is_known = one.Is(Kind::kLoop) && (is_in_nest || WrittenOut(definitions).Fits(one));
    if (is_known && std::exchange(one.unroll, kUnrollAll) == 0) scheduling.line = one.line;
    HintNests(scheduling, definitions, one.body, is_in_nest || is_known);
    HintNests(scheduling, definitions, one.otherwise, is_in_nest);
  }
}

void UnrollAllLoops(Scheduling& scheduling, const UnrollAll& /*parameters*/) {
  Kernel& kernel = scheduling.kernel;
  RequireNoLockstep(kernel);
  if (Contains(kernel.body, Kind::kBarrier)) {
    const std::array<std::int64_t, 3> local = scheduling.RequireLocalSize();
    kernel.body = Replace(std::move(kernel.body), [&](const Expr& part) {
      const bool asks = IsCall(part, CallKind::kWorkItem) && part->text == "get_local_size";
      const auto d = asks ? static_cast<std::size_t>(ConstantOf(part[0]).value()) : local.size();
      return d < local.size() ? Cast(kSize, local.at(d)) : Expr();
    });
    DeclareLocalParameters(scheduling);
    AlignLocalArrays(scheduling);
  }
  HintNests(scheduling, Definitions(kernel.body), kernel.body, false);
  if (!scheduling.line) throw Decline("it has no short loop whose passes are known");
  scheduling.summary = "write its short loops out";
}

const Registration kUnrollAllLoops(UnrollAllLoops, kInlinesAll);

}  // namespace
}  // namespace clgauge::source::nest

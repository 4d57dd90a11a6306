// An unrolled loop has several loads in flight, and tests its end less often.
#include <utility>

#include "source/nest/hazards.h"
#include "source/nest/loops.h"
#include "source/schedules/staging.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kLongestShortLoop = 16;  // compilers unroll these by themselves

void UnrollLoops(Scheduling& scheduling, const Unroll& parameters) {
  RequireNoLockstep(scheduling.kernel);
  AlignLocalArrays(scheduling);
  const Definitions definitions(scheduling.kernel.body);
  const auto is_long = [&](const Stmt& one) {
    return one.Is(Kind::kLoop) && !Contains(one, Kind::kBarrier) && !ConstantOf(one.condition) &&
           PassesOf(one, definitions).value_or(kLongestShortLoop + 1) > kLongestShortLoop;
  };
  const std::function<void(Block&)> hint = [&](Block& block) {
    for (Stmt& one : block) {
      if (one.unroll == 1) continue;  // it is rare, or the user knows better
      if (one.unroll == 0 && is_long(one) && !AnyStatement(one.body, is_long)) {
        one.unroll = parameters.times;
        scheduling.line = one.line;
      }
      hint(one.body);
      hint(one.otherwise);
    }
  };
  hint(scheduling.kernel.body);
  if (!scheduling.line) throw Decline("it has no long inner loop without a hint");
  scheduling.summary = fmt::format("unroll {} times", parameters.times);
}

const Registration kUnrollLoops(UnrollLoops);

}  // namespace
}  // namespace clgauge::source::nest

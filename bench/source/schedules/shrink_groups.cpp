// For a kernel with barriers: each work-item does the work of several of its group. Their loads are in flight
// together, fewer warps meet at each barrier, and more groups fit on a compute unit.
#include <numeric>
#include <utility>

#include "source/nest/hazards.h"
#include "source/schedules/distribute.h"
#include "source/schedules/staging.h"
#include "source/schedules/sums_in_registers.h"

namespace clgauge::source::nest {
namespace {

void Shrink(Scheduling& scheduling, const ShrinkGroups& parameters) {
  constexpr std::int64_t kMostUnrolled = 32;
  Kernel& kernel = scheduling.kernel;
  RequireIndependentWorkItems(kernel);
  if (!CooperationIn(kernel)) throw Decline("its groups do not work together");
  const std::array<std::int64_t, 3> local = scheduling.RequireLocalSize();
  const std::int64_t volume = local[0] * local[1] * local[2];
  std::int64_t times = parameters.times;
  while (times < volume && volume % times != 0) ++times;
  if (times >= 2 * parameters.times || std::cmp_less(volume / times, scheduling.device().warp_lanes))
    throw Decline("its groups cannot shrink by so much");
  const std::string comment = fmt::format("Each work-item does the work of {} of its group.", times);
  PromoteElements(scheduling);
  DeclareLocalParameters(scheduling);
  AlignLocalArrays(scheduling);

  // The last dimensions give way first, so that neighbours stay side by side.
  std::vector<Axis> axes;
  std::vector<Position> positions(scheduling.Dimensions());
  std::vector<contract::Expression> items(positions.size());
  Extent size(local.begin(), local.end());
  for (std::size_t d = positions.size(); d-- > 0;) {
    const Axis& axis =
        axes.emplace_back(Axis{Variable(fmt::format("d{}", "xyz"[d]), kInt), std::gcd(local.at(d), times)});
    times /= axis.count;
    const std::int64_t left = local.at(d) / axis.count;
    positions[d] = {Id("get_group_id", d) * local.at(d),
                    Id("get_local_id", d) + (axis.count > 1 ? axis.counter * left : 0), local.at(d), false};
    items[d] = FloorDiv(contract::GlobalSize(d), axis.count);
    size[d] = static_cast<std::size_t>(left);
  }
  Block body = Renumber(scheduling, kernel.body, positions).body;
  UnrollShortLoops(body, Definitions(body), kMostUnrolled);
  kernel.body = Jam(std::move(body), axes);
  if (kernel.body.empty()) throw Decline("it does nothing");
  kernel.body.front().comment = comment;
  LaunchAs(scheduling, items, size);
  kernel.required_local = size;
  scheduling.summary = fmt::format("do the work of each group with {} work-items", Volume(size));
}

const Registration kShrink(Shrink, kInlinesAll);

}  // namespace
}  // namespace clgauge::source::nest

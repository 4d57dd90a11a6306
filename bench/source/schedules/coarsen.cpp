// A tile in registers: each work-item does the work of several, which go through the loops together and share
// what they read alike. Its members lie a warp's width apart, so that neighbours still read side by side.
#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "source/schedules/distribute.h"
#include "source/schedules/relaunch.h"
#include "source/schedules/sums_in_registers.h"

namespace clgauge::source::nest {
namespace {

Extent UsualGroup(const Scheduling& scheduling) {
  const Launch& launch = scheduling.LargestLaunch();
  if (!launch.local.empty()) return launch.local;
  const std::size_t most = scheduling.device().max_group_size;
  return Volume(launch.global) == launch.global[0] ? Extent{std::min<std::size_t>(256, most)}
                                                   : Extent{32, std::clamp<std::size_t>(most / 32, 1, 8)};
}

void CoarsenWorkItems(Scheduling& scheduling, const Coarsen& parameters) {
  if (Volume(parameters.tile) < 2) throw Decline("a tile of one work-item changes nothing");
  RequireFreeWorkItems(scheduling.kernel);
  PromoteElements(scheduling);
  Extent tile = parameters.tile;
  tile.resize(scheduling.Dimensions(), 1);
  if (Volume(tile) != Volume(parameters.tile)) throw Decline("it has too few dimensions");
  Extent local = UsualGroup(scheduling);
  local.resize(tile.size(), 1);

  Block head;
  std::vector<Position> positions;
  std::vector<Axis> axes;
  std::vector<contract::Expression> items;
  for (std::size_t d = 0; d < tile.size(); ++d) {
    const auto count = static_cast<std::int64_t>(tile[d]);
    const Axis& axis = *axes.insert(axes.begin(), {Variable(fmt::format("d{}", "xyz"[d]), kInt), count});
    items.push_back(CeilDiv(contract::GlobalSize(d), count));
    if (count == 1) {
      positions.push_back({.first = Id("get_global_id", d), .may_overshoot = local[d] > 1});
    } else if (d == 0) {
      // In terms of the global id alone, so that another local size can follow.
      const std::int64_t width = std::min<std::int64_t>(static_cast<std::int64_t>(local[d]), 32);
      const Expr id = Id("get_global_id", d);
      const Expr first = Declare(head, "first0", id / width * (width * count) + id % width);
      positions.push_back({first + axis.counter * width});
      items.back() = CeilDiv(contract::GlobalSize(d), width * count) * width;
    } else {
      positions.push_back(
          {Declare(head, fmt::format("first{}", d), Id("get_global_id", d) * count), axis.counter, count});
    }
  }
  auto [body, inside] = Renumber(scheduling, scheduling.kernel.body, positions);
  head.front().comment = fmt::format(
      "Each work-item does the work of {}, which go through the loops together.", fmt::join(tile, " x "));
  Append(head, Jam(Guarded(inside, std::move(body)), axes));
  scheduling.kernel.body = std::move(head);
  LaunchAs(scheduling, items, local);
  scheduling.summary = fmt::format("do the work of {} work-items in each", fmt::join(tile, " × "));
}

const Registration kCoarsenWorkItems(CoarsenWorkItems);

}  // namespace
}  // namespace clgauge::source::nest

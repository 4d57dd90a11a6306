// For a CPU: neighbouring work-items become the lanes of vectors, and several vectors a tile in registers.
// Each new work-item is a group of its own, and walks over many tiles.
#include <algorithm>
#include <numeric>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/definitions.h"
#include "source/nest/effects.h"
#include "source/schedules/interior.h"
#include "source/schedules/pack.h"
#include "source/schedules/relaunch.h"
#include "source/schedules/sums_in_registers.h"
#include "source/schedules/vectorise.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kItemsForEachCore = 12;  // so that the cores end at about the same time
constexpr std::int64_t kLongestStrip = 4096;
constexpr std::int64_t kHighestPanel = 1024;

// What the accesses say for lanes along a dimension. Those in loops count more, and so do stores.
double MeritOf(const Block& block, const Definitions& definitions, std::size_t d) {
  constexpr double kWeightOfLoop = 8;
  const auto is_id = [&](const Expr& part) {
    return IsCall(part, CallKind::kWorkItem) && part->text.ends_with("_id") && part[0] == Expr(d) &&
           part->text != "get_group_id";
  };
  double merit = 0;
  for (const Stmt& one : block) {
    for (const Access& access : OwnAccessesOf(one)) {
      const Polynomial moving = definitions.AddressOf(access.place).Terms(is_id);
      const bool is_adjacent = std::ranges::any_of(moving.terms(), [&](const auto& term) {
        return term.first.size() == 1 && term.second == access.place.type().Size();
      });
      if (!moving.terms().empty()) merit += (is_adjacent ? 1 : -1) * (access.writes ? 2 : 1);
    }
    merit += (one.Is(Kind::kLoop) ? kWeightOfLoop : 1) * MeritOf(one.body, definitions, d) +
             MeritOf(one.otherwise, definitions, d);
  }
  return merit;
}

// That of the lanes, then that of the rows, then the last.
std::vector<std::size_t> OrderOfDimensions(const Scheduling& scheduling, const Extent& global,
                                           const Vectors& shape) {
  const Definitions definitions(scheduling.kernel.body);
  std::vector<std::size_t> order(global.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t d) {
    return std::pair(std::cmp_less(global[d], shape.lanes), -MeritOf(scheduling.kernel.body, definitions, d));
  });
  if (shape.rank >= order.size() || (shape.rows > 1 && order.size() == 1))
    throw Decline("it has too few dimensions");
  std::swap(order[0], order[shape.rank]);
  if (std::cmp_less(global[order[0]], shape.lanes * shape.vectors) ||
      (shape.rows > 1 && std::cmp_less(global[order[1]], shape.rows))) {
    throw Decline("its launches are smaller than the tile");
  }
  return order;
}

// One dimension of the original launch, cut into tiles. A new work-item takes `steps` of them in turn.
struct Walk {
  Position position;
  Stmt loop;
  contract::Expression items;
};

Walk WalkAlong(Scheduling& scheduling, std::size_t d, std::size_t bound_to, const Expr& within,
               std::int64_t tile, std::int64_t steps) {
  const Expr first = Variable(fmt::format("first{}", d), kInt);
  const Expr begin = Id("get_global_id", bound_to) * (tile * steps);
  const Expr size =
      tile * steps > 1 ? scheduling.AddArgument(fmt::format("size{}", d), contract::GlobalSize(d)) : Expr();
  return {{first, within, tile, tile > 1},
          steps == 1 ? Let(first, begin) : For(first, begin, Min(begin + tile * steps, size), tile, {}),
          CeilDiv(contract::GlobalSize(d), tile * steps)};
}

Block Inside(Stmt loop, Block body) {
  if (loop.Is(Kind::kLoop)) {
    loop.body = std::move(body);
    return {std::move(loop)};
  }
  body.insert(body.begin(), std::move(loop));
  return body;
}

Block TileOf(Scheduling& scheduling, const Block& body, const Panel& panel) {
  const auto in_vectors = [&](const Block& scalars) {
    return Jam(Vectorise(scheduling, scalars, panel.lanes), {panel.rows, panel.vectors});
  };
  const std::optional<Interior> interior =
      panel.lanes.count > 1 ? InteriorOf(body, {panel.rows, panel.vectors, panel.lanes}, panel.lanes.counter)
                            : std::nullopt;
  if (!interior) return in_vectors(body);
  Block inside = in_vectors(interior->body);
  return {Commented("Far from the edges, nothing needs a test.",
                    If(interior->condition, std::move(inside), in_vectors(body)))};
}

void MakeVectors(Scheduling& scheduling, const Vectors& shape) {
  RequireFreeWorkItems(scheduling.kernel);
  PromoteElements(scheduling);
  Extent global = scheduling.LargestLaunch().global;
  global.resize(scheduling.Dimensions(), 1);
  const std::vector<std::size_t> order = OrderOfDimensions(scheduling, global, shape);
  if (shape.packs && order.size() == 1) throw Decline("it has too few dimensions");
  Panel panel{{Variable("lane", kInt), shape.lanes},
              {Variable("dx", kInt), shape.vectors},
              {Variable("dy", kInt), shape.rows}};
  const std::int64_t width = shape.lanes * shape.vectors;
  const std::array tiles{width, shape.rows, std::int64_t{1}};
  const std::array withins{
      (shape.vectors > 1 ? panel.vectors.counter * shape.lanes : 0) + panel.lanes.counter,
      shape.rows > 1 ? panel.rows.counter : 0, Expr(0)};

  // A packed strip is used by as many rows as the cores' shares allow; otherwise memory is read in order.
  const std::size_t walked = shape.packs ? 1 : 0;
  const std::int64_t spare = static_cast<std::int64_t>(Volume(global) / scheduling.device().compute_units) /
                             (width * shape.rows * kItemsForEachCore);
  const std::int64_t along = (static_cast<std::int64_t>(global[order[walked]]) - 1) / tiles[walked] + 1;
  const std::int64_t most = std::max<std::int64_t>(
      shape.packs ? 2 : 1, std::min(spare, (shape.packs ? kHighestPanel : kLongestStrip) / tiles[walked]));
  const std::int64_t pieces = (along - 1) / most + 1;
  const std::int64_t steps = std::max<std::int64_t>(shape.packs ? 2 : 1, (along - 1) / pieces + 1);

  std::vector<Walk> walks;
  std::vector<Position> positions(order.size());
  std::vector<contract::Expression> items;
  for (std::size_t at = 0; at < order.size(); ++at) {
    walks.push_back(
        WalkAlong(scheduling, order[at], at, withins.at(at), tiles.at(at), at == walked ? steps : 1));
    positions[order[at]] = walks.back().position;
    items.push_back(walks.back().items);
  }
  auto [body, inside] = Renumber(scheduling, scheduling.kernel.body, positions);
  body = Guarded(inside, std::move(body));
  panel.blocks = walks[walked].loop;
  Block whole = shape.packs ? Pack(scheduling, body, panel) : Block();
  Append(whole, Inside(walks[walked].loop, TileOf(scheduling, body, panel)));
  for (std::size_t at = 0; at < walks.size(); ++at) {
    if (at != walked) whole = Inside(walks[at].loop, std::move(whole));
  }
  const std::string tile =
      shape.vectors * shape.rows > 1 ? fmt::format(", {} × {} at a time", shape.vectors, shape.rows) : "";
  const std::string how =
      shape.lanes > 1
          ? fmt::format("{} work-items of dimension {} as the lanes of a vector", shape.lanes, order[0])
          : fmt::format("the work-items of dimension {} in a loop", order[0]);
  scheduling.summary = fmt::format("run {}{}{}", how, tile, shape.packs ? ", from a packed copy" : "");
  const char* const unit = shape.lanes > 1 ? "vectors" : "of them";
  std::string comment = fmt::format("Neighbours in dimension {} are the {}.", order[0],
                                    shape.lanes > 1 ? "lanes of a vector" : "passes of a loop");
  if (!tile.empty()) comment += fmt::format(" A tile has {} x {} {}.", shape.vectors, shape.rows, unit);
  whole.front() = Commented(comment, whole.front());
  scheduling.kernel.body = std::move(whole);
  LaunchAs(scheduling, items, {1});
}

const Registration kMakeVectors(MakeVectors, kInlinesAll);

}  // namespace
}  // namespace clgauge::source::nest

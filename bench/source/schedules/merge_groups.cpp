// For a kernel with barriers: one group does the work of several, which pass each barrier together. A local
// array gets a copy only for those of them that would fill it differently, so common loads are made once.
#include <algorithm>
#include <utility>

#include "source/nest/dependence.h"
#include "source/nest/effects.h"
#include "source/nest/hazards.h"
#include "source/schedules/distribute.h"
#include "source/schedules/staging.h"
#include "source/schedules/sums_in_registers.h"

namespace clgauge::source::nest {
namespace {

// Along which axes the contents of each local variable differ.
class LocalDependence {
 public:
  LocalDependence(const Block& body, const std::vector<Axis>& axes) : definitions_(body) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) seeds_[axes[axis].counter] = 1U << axis;
    for (std::map<Expr, Axes> before; before != seeds_;) {
      before = seeds_;
      Spread(body, Dependence(body, seeds_, Parts), 0);
    }
  }

  bool Differs(const Expr& variable, std::size_t axis) const {
    return seeds_.contains(variable) && (seeds_.at(variable) >> axis & 1) != 0;
  }

 private:
  // Where the groups part, Jam() runs the whole statement for each in turn.
  static bool Parts(const Stmt& one, const Dependence& known) {
    return (one.Is(Kind::kLoop) ? known.OfPasses(one) : known.Of(one.condition)) != 0;
  }

  void Spread(const Block& block, const Dependence& known, Axes around) {
    for (const Stmt& one : block) {
      const Axes axes = around | (!one.condition || Parts(one, known) ? known.Of(one) : 0);
      for (const Access& access : OwnAccessesOf(one)) {
        if (!access.writes || access.place.type().space != Space::kLocal) continue;
        const Expr root = definitions_.RootOf(access.place);
        if (!root) throw Decline("it cannot tell which local memory line {} writes", one.line.number);
        seeds_[root] |= axes;
      }
      Spread(one.body, known, axes);
      Spread(one.otherwise, known, axes);
    }
  }

  Definitions definitions_;
  std::map<Expr, Axes> seeds_;
};

Block WithOwnLocalMemory(Scheduling& scheduling, Block body, const std::vector<Axis>& axes) {
  const LocalDependence dependence(body, axes);
  Block locals = std::exchange(scheduling.kernel.statics, {});
  const auto others = std::ranges::stable_partition(
      locals, [](const Stmt& let) { return let.target.type().space == Space::kLocal; });
  scheduling.kernel.statics.assign(others.begin(), others.end());
  locals.erase(others.begin(), others.end());
  Substitution own;
  for (const Stmt& let : locals) {
    std::vector<std::int64_t> counts;
    std::vector<Expr> counters;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (!dependence.Differs(let.target, axis)) continue;
      counts.push_back(axes[axis].count);
      counters.push_back(axes[axis].counter);
    }
    Expr& place = own[let.target] = AddLocalArray(scheduling, let.target->text, let.target.type(), counts);
    for (const Expr& counter : counters) place = Index(place, counter);
  }
  return Substitute(std::move(body), own);
}

void Merge(Scheduling& scheduling, const MergeGroups& shape) {
  constexpr std::int64_t kMostUnrolled = 32;
  Kernel& kernel = scheduling.kernel;
  RequireIndependentWorkItems(kernel);
  if (!CooperationIn(kernel)) throw Decline("its groups do not work together");
  const std::array<std::int64_t, 3> local = scheduling.RequireLocalSize();
  const std::array<std::int64_t, 3> counts{shape.columns, shape.rows, 1};
  if (shape.rows > 1 && scheduling.Dimensions() == 1) throw Decline("it has too few dimensions");
  PromoteElements(scheduling);
  DeclareLocalParameters(scheduling);

  Block head;
  Block body;
  std::vector<Axis> axes;
  std::vector<Expr> left;  // for each axis, the groups from the first to the launch's end
  std::vector<Position> positions;
  std::vector<contract::Expression> items;
  for (std::size_t d = 0; d < scheduling.Dimensions(); ++d) {
    const contract::Expression groups = FloorDiv(contract::GlobalSize(d), local.at(d));
    if (scheduling.GreatestOf(groups) < counts.at(d)) throw Decline("it has too few groups");
    Expr group = Declare(head, fmt::format("first{}", d), Id("get_group_id", d) * counts.at(d));
    if (counts.at(d) > 1) {
      axes.insert(axes.begin(), {Variable(fmt::format("d{}", "xyz"[d]), kInt), counts.at(d)});
      left.insert(left.begin(), scheduling.AddArgument(fmt::format("groups{}", d), groups) - group);
      group = Declare(body, fmt::format("group{}", d), group + axes.front().counter);
    }
    positions.push_back({group * local.at(d), Id("get_local_id", d), local.at(d), false});
    items.push_back(CeilDiv(groups, counts.at(d)) * local.at(d));
  }
  Append(body, Renumber(scheduling, kernel.body, positions).body);
  body = WithOwnLocalMemory(scheduling, std::move(body), axes);

  Block each = body;
  each.push_back(Barrier());
  Expr is_whole = Truth(true);
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    each = {Repeat(axes[axis].counter, Min(left[axis], axes[axis].count), std::move(each), 1)};
    is_whole = And(is_whole, Binary(">=", left[axis], axes[axis].count));
  }
  each.front().comment = "At the launch's end, one group after the other.";
  UnrollShortLoops(body, Definitions(body), kMostUnrolled);
  head.front().comment = fmt::format("Each group does the work of {} x {}, which pass the barriers together.",
                                     shape.columns, shape.rows);
  head.push_back(If(is_whole, Jam(std::move(body), axes), Clone(std::move(each))));
  kernel.body = std::move(head);
  const Extent size(local.begin(), local.end());
  LaunchAs(scheduling, items, size);
  kernel.required_local = size;
  scheduling.summary = fmt::format("do the work of {} × {} groups in each", shape.columns, shape.rows);
}

const Registration kMerge(Merge, kInlinesAll);

}  // namespace
}  // namespace clgauge::source::nest

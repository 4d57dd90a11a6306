// A GPU needs few instructions, and has more bytes in flight, when each access moves 16 bytes. So each
// work-item takes several adjacent elements.
#include "source/schedules/widen.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "source/nest/effects.h"
#include "source/nest/loops.h"
#include "source/schedules/distribute.h"
#include "source/schedules/staging.h"
#include "source/schedules/sums_in_registers.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kMostLanes = 16;

// The places that are read whenever the value is computed.
void CollectSureReads(const Expr& value, std::set<Expr>& reads) {
  if (!value || value.Is(Op::kAddress)) return;
  if (IsMemory(value)) {
    reads.insert(value);
  } else if (value.Is(Op::kSelect) || IsLogical(value)) {
    CollectSureReads(value[0], reads);
  } else {
    for (const Expr& operand : value->operands) CollectSureReads(operand, reads);
  }
}

class Widener {
 public:
  Widener(Scheduling& scheduling, const Block& body) : scheduling_(scheduling), definitions_(body) {}

  Block Widened(Stmt loop) {
    if (loop.unroll != kUnrollAll || BreaksOut(loop.body)) return {std::move(loop)};
    const std::int64_t lanes = PassesOf(loop, definitions_).value_or(0);
    if (lanes < 2 || lanes > kMostLanes || !std::has_single_bit(static_cast<std::uint64_t>(lanes)) ||
        ConstantOf(loop.value) != 0 || ConstantOf(RangeOf(loop)->step) != 1)
      return {std::move(loop)};
    return ChangesMemory(loop) ? WithWideStore(std::move(loop), lanes)
                               : WithWideLoads(std::move(loop), lanes);
  }

  bool has_widened = false;

 private:
  // The vector that holds the place's element of each pass. Null if there is none.
  Expr VectorAt(const Expr& place, const Stmt& loop, std::int64_t lanes) {
    std::optional<Flat> first = ElementOf(place, definitions_);
    if (!first || first->index.Stride(loop.target) != Polynomial(1)) return {};
    first->index = first->index - Polynomial::Of(loop.target);
    const Expr start = AddressOf(
        Substitute(Definitions(loop.body).Resolve(place), {{loop.target, Zero(loop.target.type())}}));
    if (!IsInvariant(start, loop) || !TryRequireAligned(scheduling_, *first, lanes)) return {};
    scheduling_.RequireIntIndices(first->root, place.type().Size());
    has_widened = true;
    return Index(AsVectors(start, lanes), 0);
  }

  Expr LanesOf(const Expr& place, std::int64_t lanes) const {
    return Variable(definitions_.RootOf(place)->text + "_lanes", ArrayOf(place.type().Plain(), lanes));
  }

  Block WithWideLoads(Stmt loop, std::int64_t lanes) {
    std::set<Expr> reads;
    for (const Stmt& one : loop.body) CollectSureReads(one.value ? one.value : one.condition, reads);
    Block out;
    Substitution copies;
    for (const Expr& read : reads) {
      const Expr vector = VectorAt(read, loop, lanes);
      if (!vector) continue;
      const Expr copy = LanesOf(read, lanes);
      out.push_back(Commented("Adjacent elements in one load.", Let(copy)));
      out.push_back(Do(Call(fmt::format("vstore{}", lanes), kVoid, {vector, 0, AddressOf(Index(copy, 0))})));
      copies[read] = Index(copy, loop.target);
    }
    loop.body = Replace(std::move(loop.body), [&](const Expr& part) {
      return part.Is(Op::kAddress) ? part : copies.contains(part) ? copies.at(part) : Expr();
    });
    out.push_back(std::move(loop));
    return out;
  }

  // The store may wait for the loop's end if nothing else in it touches memory.
  Block WithWideStore(Stmt loop, std::int64_t lanes) {
    const Stmt store = loop.body.back();
    const bool is_alone = store.Is(Kind::kAssign) && IsMemory(store.target) &&
                          AccessesOf(loop.body).size() == 1 && !Contains(loop, Kind::kBarrier);
    const Expr vector = is_alone ? VectorAt(store.target, loop, lanes) : Expr();
    if (!vector) return {std::move(loop)};
    const Expr copy = LanesOf(store.target, lanes);
    loop.body.back().target = Index(copy, loop.target);
    const Expr whole = Call(fmt::format("vload{}", lanes), vector.type(), {0, AddressOf(Index(copy, 0))});
    return {Let(copy), std::move(loop), Commented("Adjacent elements in one store.", Assign(vector, whole))};
  }

  Scheduling& scheduling_;
  Definitions definitions_;
};

void TakeAdjacent(Scheduling& scheduling, const Widen& shape) {
  constexpr std::int64_t kMostPasses = 64;
  RequireFreeWorkItems(scheduling.kernel);
  const auto fits = [&](const Access& access) {
    return access.place.type().Size() * shape.lanes <= kWideBytes;
  };
  if (std::ranges::none_of(AccessesOf(scheduling.kernel.body), fits))
    throw Decline("its elements are too wide");
  PromoteElements(scheduling);
  const Grid grid(scheduling);
  const std::vector<contract::Expression> items = grid.Tiles(shape.lanes, shape.rows);

  const Axis lanes{Variable("lane", kInt), shape.lanes};
  const Axis rows{Variable("dy", kInt), shape.rows};
  Block body{Let(grid.x(), Id("get_global_id", 0) * lanes.count + lanes.counter),
             Let(grid.y(), Id("get_global_id", 1) * rows.count + rows.counter),
             Let(grid.z(), Id("get_global_id", 2))};
  Append(body, Guarded(grid.item.inside, grid.item.body));
  UnrollShortLoops(body, Definitions(body), kMostPasses / shape.rows);
  body = Jam(std::move(body), {rows, lanes});
  if (!WidenAccesses(scheduling, body)) throw Decline("it moves no adjacent elements in aligned rows");
  body.front() =
      Commented(fmt::format("Each work-item does the work of {} x {} neighbours.", shape.lanes, shape.rows),
                body.front());
  scheduling.kernel.body = std::move(body);

  const bool is_row = items.size() == 1 || scheduling.GreatestOf(items[1]) == 1;
  LaunchAs(scheduling, items, is_row ? Extent{256} : Extent{32, 4});
  scheduling.summary = fmt::format("move {} adjacent elements at once", shape.lanes);
  if (shape.rows > 1) scheduling.summary += fmt::format(", in each of {} rows", shape.rows);
}

const Registration kTakeAdjacent(TakeAdjacent, kInlinesAll);

}  // namespace

bool WidenAccesses(Scheduling& scheduling, Block& body) {
  Widener widener(scheduling, body);
  body = Rewrite(std::move(body), [&](Stmt one) { return widener.Widened(std::move(one)); });
  return widener.has_widened;
}

}  // namespace clgauge::source::nest

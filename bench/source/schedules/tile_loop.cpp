// A loop whose reads are each shared by a whole row or column of work-items, as in a matrix product. A group
// copies what its tile reads in the next few passes to local memory, while it still works on the last copy.
// Each work-item keeps a tile of results in registers. The passes keep their order, and so the sums their
// bits.
#include <algorithm>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/inductions.h"
#include "source/nest/loops.h"
#include "source/nest/normalise.h"
#include "source/nest/print.h"
#include "source/schedules/distribute.h"
#include "source/schedules/staging.h"
#include "source/schedules/sums_in_registers.h"
#include "source/schedules/widen.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kMostUnrolled = 64;

// The first loop that reads memory, and has no loop around it.
const Stmt* ReadingLoopOf(const Block& block) {
  for (const Stmt& one : block) {
    if (one.Is(Kind::kLoop) && !ChangesMemory(one) && !AccessesOf(one.body).empty()) return &one;
    if (const Stmt* inner = one.Is(Kind::kIf) ? ReadingLoopOf(one.body) : nullptr) return inner;
  }
  return nullptr;
}

// Takes the loop out of the branches around it, since all work-items must reach its barriers. All else stays
// under the conditions that it had.
class Unguarding {
 public:
  Unguarding(Scheduling& scheduling, const Grid& grid, const Stmt& loop)
      : scheduling_(scheduling), grid_(grid), loop_(loop), definitions_(grid.item.body) {}

  void Take(const Block& block, const Expr& guard) {
    for (const Stmt& one : block) {
      if (one.Is(Kind::kLet)) {
        TakeDeclaration(one, guard);
      } else if (!AnyStatement(one, [&](const Stmt& inner) { return &inner == &loop_; })) {
        pending_.push_back(one);
      } else if (one.Is(Kind::kLoop)) {
        Flush(guard);
        out.push_back(one);
      } else {
        Flush(guard);
        TakeBranch(one, guard);
      }
    }
    Flush(guard);
  }

  Block out;

 private:
  void Flush(const Expr& guard) {
    if (!pending_.empty()) out.push_back(If(guard, std::exchange(pending_, {})));
  }

  void TakeDeclaration(Stmt let, const Expr& guard) {
    const std::optional<Flat> element = let.value ? ElementOf(let.value, definitions_) : std::nullopt;
    const std::vector<Expr> positions(grid_.positions.begin(), grid_.positions.end());
    if (element && IsFunctionOf(scheduling_, element->index.ToExpr(), positions) &&
        TryRequireReadOnly(scheduling_, element->root)) {
      return out.push_back(Let(let.target, ReadWithin(scheduling_, *element, element->index.ToExpr())));
    }
    if (!let.value || IsHarmless(let.value)) {
      if (MentionsAny(let.value, AssignedIn(pending_)) ||
          MentionsAny(let.value, AddressedIn(grid_.item.body)))
        Flush(guard);
      return out.push_back(std::move(let));
    }
    const Expr value =
        std::exchange(let.value, let.target.type().is_number() ? Zero(let.target.type()) : Expr());
    out.push_back(let);
    Initialise(let.target, HasEffects(value) ? Declare(pending_, "result", value) : value, pending_);
  }

  void TakeBranch(const Stmt& branch, const Expr& guard) {
    const bool is_plain = definitions_.IsStable(branch.condition) && IsHarmless(branch.condition);
    const Expr taken = is_plain ? branch.condition : Declare(out, "is_taken", And(guard, branch.condition));
    if (!branch.otherwise.empty()) out.push_back(If(And(guard, Not(taken)), branch.otherwise));
    // Those who do not take the branch must not see what the loop made.
    Block restores;
    const std::set<Expr> own = DeclaredIn(branch.body);
    for (const Expr& variable : AssignedIn(loop_.body)) {
      if (own.contains(variable)) continue;
      if (!variable.type().is_number()) throw Decline("its loop changes {} in a branch", variable->text);
      restores.push_back(Assign(variable, Declare(out, variable->text + "_before", variable)));
    }
    Take(branch.body, And(guard, taken));
    if (!restores.empty()) out.push_back(If(Not(taken), std::move(restores)));
  }

  Scheduling& scheduling_;
  const Grid& grid_;
  const Stmt& loop_;
  Definitions definitions_;
  Block pending_;
};

// Something that the loop reads, and its copy: a row for each pass, and a column for each position.
struct Operand {
  Flat source;
  std::vector<Counter> counters;  // of the inner loops that it names
  Expr position;                  // the one that it differs by; null if the whole tile reads it
  Expr first;                     // the tile's first position,
  Expr within;                    // and the reader's among
  std::int64_t columns = 1;
  Expr tile;

  const Type& type() const { return *source.pointer.type().element; }
  std::int64_t RowsOfPass() const {
    std::int64_t rows = 1;
    for (const Counter& counter : counters) rows *= counter.passes;
    return rows;
  }
};

class LoopTiler {
 public:
  LoopTiler(Scheduling& scheduling, const TileLoop& shape)
      : scheduling_(scheduling), shape_(shape), grid_(scheduling), definitions_(grid_.item.body) {}

  void Run() {
    const Stmt* loop = ReadingLoopOf(grid_.item.body);
    if (loop == nullptr) throw Decline("it has no loop that reads memory and changes none");
    loop_ = *loop;
    CountPasses();
    FindOperands();
    ChooseRows();
    Block body = Head();
    for (Operand& operand : operands_) Place(operand);
    Unguarding unguarding(scheduling_, grid_, *loop);
    unguarding.Take(grid_.item.body, grid_.item.inside);
    for (Stmt& one : unguarding.out)
      Append(body, one.target == loop_.target ? Steps() : Block{std::move(one)});
    body = Jam(WithoutConstness(std::move(body)), {rows_, quads_, lanes_});
    if (shape_.is_wide && !WidenAccesses(scheduling_, body) && !has_wide_fetch_)
      throw Decline("its rows are not aligned");
    scheduling_.kernel.body = WithoutDeadCode(std::move(body));
    scheduling_.line = InnermostLine({loop_}, [](const Access&) { return true; });
    scheduling_.summary =
        fmt::format("work in tiles of {} × {} from local memory, with {} × {} results in each work-item",
                    Columns(), Rows(), shape_.columns, shape_.rows);
  }

 private:
  std::int64_t Columns() const { return shape_.columns * shape_.width; }
  std::int64_t Rows() const { return shape_.rows * shape_.height; }
  std::int64_t GroupSize() const { return shape_.width * shape_.height; }

  static Block WithoutConstness(Block block) {
    Substitution plain;
    for (const Expr& variable : AssignedIn(block)) {
      if (variable.type().Innermost().is_const)
        plain[variable] = Variable(variable->text, variable.type().Plain());
    }
    return Substitute(std::move(block), plain);
  }

  void CountPasses() {
    constexpr std::int64_t kFarthest = 1 << 29;  // so that no pass that is fetched ahead wraps around
    const std::optional<Range> range = RangeOf(loop_);
    if (!range || BreaksOut(loop_.body)) throw Decline("its loop does not count up to its end");
    std::vector<contract::Condition> needs;
    start_ = definitions_.Resolve(range->first);
    const auto first = scheduling_.OnHost(start_, needs);
    const auto limit = scheduling_.OnHost(definitions_.Resolve(range->limit), needs);
    stride_ = ConstantOf(definitions_.Resolve(range->step)).value_or(0);
    if (!first || !limit || stride_ <= 0 || stride_ > kMostUnrolled ||
        !IsFunctionOf(scheduling_, definitions_.Resolve(range->limit - range->first), {}))
      throw Decline("its work-items may differ in their passes");
    needs.emplace_back(contract::AtMost{-kFarthest, *first});
    needs.emplace_back(contract::AtMost{contract::Max(*first, *limit), kFarthest});
    if (!scheduling_.TryRequire(needs)) throw Decline("its loop is too long");
    const contract::Expression passes = contract::Max(CeilDiv(*limit - *first, stride_), 0);
    passes_ = passes.is_constant() ? Expr(passes.value) : scheduling_.AddArgument("passes", passes);
  }

  // Of a vector's lane, the whole vector.
  static const Expr& WholeOf(const Expr& place) {
    return place.Is(Op::kMember) && place[0].type().is_vector() ? WholeOf(place[0]) : place;
  }

  // Work-items beyond the launch's end go through the loop too, on whatever the copies hold.
  void FindOperands() {
    const std::vector<Counter> inner = KnownCountersIn(loop_.body, definitions_);
    for (const Access& access : AccessesOf(loop_.body)) {
      if (access.call) throw Decline("its loop calls {}", access.call->text);
      AddOperand(WholeOf(access.place), inner);
    }
    const auto is_risky = [&](const Stmt& one) {
      return (one.Is(Kind::kLoop) && std::ranges::count(inner, one.target, &Counter::variable) == 0) ||
             !std::ranges::all_of(PartsOf(one), IsHarmless);
    };
    const auto as_any = [&](const Expr& part) {
      return reads_.contains(part) ? Variable("any", part.type().Plain()) : Expr();
    };
    if (AnyStatement(Replace(loop_.body, as_any), is_risky))
      throw Decline("its loop cannot run on values that it was not meant for");
    const std::int64_t rows = std::ranges::max(operands_, {}, &Operand::RowsOfPass).RowsOfPass();
    if (rows > kMostUnrolled) throw Decline("its inner loops are too long");
    depth_ = std::max<std::int64_t>(shape_.depth / rows, 1);
  }

  void AddOperand(const Expr& place, const std::vector<Counter>& inner) {
    const std::optional<Flat> source = ElementOf(place, definitions_);
    const Expr index = source ? source->index.ToExpr() : Expr();
    std::vector<Expr> known{grid_.x(), grid_.y(), grid_.z(), loop_.target};
    Operand operand;
    for (const Counter& counter : inner) {
      known.push_back(counter.variable);
      if (Mentions(index, counter.variable)) operand.counters.push_back(counter);
    }
    if (!source || !IsFunctionOf(scheduling_, index, known) || !TryRequireReadOnly(scheduling_, source->root))
      throw Decline("it cannot read {} ahead", Print(place));
    operand.source = *source;
    const auto same = std::ranges::find_if(operands_, [&](const Operand& other) {
      return other.source.pointer == source->pointer && other.source.index == source->index;
    });
    reads_[place] = static_cast<std::size_t>(same - operands_.begin());
    if (same == operands_.end()) operands_.push_back(std::move(operand));
  }

  // The dimension of the rows must share what the columns do not.
  void ChooseRows() {
    const auto names = [](const Operand& one, const Expr& at) {
      return Mentions(one.source.index.ToExpr(), at);
    };
    const auto is_shared = [&](const Operand& one) {
      return !names(one, grid_.x()) || (Rows() > 1 && !names(one, grid_.y()));
    };
    const auto has = [&](const Expr& at) {
      return std::ranges::any_of(operands_, [&](const Operand& one) { return names(one, at); });
    };
    const auto fits = [&] {
      return std::ranges::all_of(operands_, is_shared) && (Rows() == 1 || (has(grid_.x()) && has(grid_.y())));
    };
    if (!fits() && grid_.sizes.size() == grid_.order.size()) std::swap(grid_.order[1], grid_.order[2]);
    if (!fits()) throw Decline("its work-items do not share their reads by rows and columns");
  }

  Block Head() {
    Block head;
    place_ = LaunchTiles(scheduling_, grid_, Columns(), Rows(), GroupSize(), head);
    head.front().comment =
        fmt::format("A group computes a tile of {} x {}, and each work-item {} x {} of it.", Columns(),
                    Rows(), shape_.columns, shape_.rows);
    // Neighbours share their columns in pairs, so that one read of local memory serves both.
    const std::int64_t pair = shape_.height % 2 == 0 ? 2 : 1;
    const Expr x = Declare(head, "my_x", place_.me / pair % shape_.width);
    const Expr y = Declare(head, "my_y", place_.me / (pair * shape_.width) * pair + place_.me % pair);
    lanes_ = {Variable("lane", kInt), std::min(shape_.columns, kQuad)};
    quads_ = {Variable("quad", kInt), shape_.columns / lanes_.count};
    rows_ = {Variable("dy", kInt), shape_.rows};
    const std::int64_t run = std::min(shape_.rows, kQuad);
    column_ = Declare(head, "column", (quads_.counter * shape_.width + x) * lanes_.count + lanes_.counter);
    row_ = Declare(head, "row", (rows_.counter / run * shape_.height + y) * run + rows_.counter % run);
    head.push_back(Let(grid_.x(), place_.x + column_));
    head.push_back(Let(grid_.y(), place_.y + row_));
    return head;
  }

  void Place(Operand& operand) {
    const Expr index = operand.source.index.ToExpr();
    if (Mentions(index, grid_.x())) {
      std::tie(operand.position, operand.first, operand.within) = std::tuple(grid_.x(), place_.x, column_);
      operand.columns = Columns();
    } else if (Mentions(index, grid_.y())) {
      std::tie(operand.position, operand.first, operand.within) = std::tuple(grid_.y(), place_.y, row_);
      operand.columns = Rows();
    }
    // Padding spreads the writes of a copy that is turned over the banks.
    const std::int64_t padding = operand.columns > 1 && !RunsAlongColumns(operand) ? kQuad : 0;
    operand.tile = AddLocalArray(scheduling_, operand.source.root->text + "_tile", operand.type(),
                                 {2, depth_ * operand.RowsOfPass(), operand.columns + padding});
  }

  static bool RunsAlongColumns(const Operand& operand) {
    const auto stride = operand.position ? operand.source.index.Stride(operand.position) : std::nullopt;
    return stride && stride->AsConstant().value_or(kQuad + 1) <= kQuad;
  }

  // Of the element that belongs in this row and column of the step's copy.
  Expr IndexAt(const Operand& operand, const Expr& step, const Expr& row, const Expr& column) const {
    Substitution values;
    if (operand.position) values[operand.position] = operand.first + column;
    std::int64_t rows = operand.RowsOfPass();
    values[loop_.target] = Cast(loop_.target.type(), start_ + (step * depth_ + row / rows) * stride_);
    for (const auto& [variable, first, stride, passes] : operand.counters) {
      rows /= passes;
      values[variable] = Cast(variable.type(), first + row / rows % passes * stride);
    }
    return Substitute(operand.source.index.ToExpr(), values);
  }

  // Neighbours copy what lies side by side in the buffer.
  std::pair<Expr, Expr> RowAndColumnOf(const Operand& operand, const Expr& piece, std::int64_t lanes) const {
    const bool is_along = RunsAlongColumns(operand);
    const std::int64_t pieces = (is_along ? operand.columns : depth_ * operand.RowsOfPass()) / lanes;
    const std::pair place(piece / pieces, piece % pieces * lanes);
    return is_along ? place : std::pair(place.second, place.first);
  }

  std::int64_t LanesOf(const Operand& operand) {
    const std::int64_t lanes = std::min(kQuad, kWideBytes / operand.type().Size());
    const bool is_along = RunsAlongColumns(operand);
    if (!shape_.is_wide || lanes < 2 || (is_along ? operand.columns : depth_) % lanes != 0 ||
        (!is_along && (stride_ != 1 || !operand.counters.empty())) ||
        operand.source.index.Stride(is_along ? operand.position : loop_.target) != Polynomial(1))
      return 1;
    const auto [row, column] = RowAndColumnOf(operand, Variable("piece", kInt), lanes);
    Flat first = operand.source;
    first.index = Polynomial::Of(IndexAt(operand, Variable("step", kInt), row, column));
    if (!TryRequireWideReads(scheduling_, first, lanes)) return 1;
    has_wide_fetch_ = true;
    return lanes;
  }

  // Adds the code that brings a step's copy into registers, and from there to local memory.
  void Copy(const Operand& operand, const Expr& step, Block& fetch, Block& publish) {
    const std::int64_t lanes = LanesOf(operand);
    const std::int64_t pieces = depth_ * operand.RowsOfPass() * operand.columns / lanes;
    const std::int64_t turns = (pieces - 1) / GroupSize() + 1;
    const Type type = lanes == 1 ? operand.type().Plain() : operand.type().WithLanes(lanes);
    const Expr next = Variable(operand.source.root->text + "_next", ArrayOf(type, turns));
    const Expr turn = Variable("turn", kInt);
    Block where;
    const Expr piece = Declare(where, "piece", turn * GroupSize() + place_.me);
    const auto place = RowAndColumnOf(operand, piece, lanes);
    const Expr row = Declare(where, "to_row", place.first);
    const Expr column = Declare(where, "to_column", place.second);
    const auto in_turns = [&](Block body) {
      body.insert(body.begin(), where.begin(), where.end());
      return Clone({Repeat(turn, turns, std::move(body), kUnrollAll)});
    };
    const Expr held = Index(next, turn);
    fetch.push_back(Let(next));
    Append(fetch, in_turns({Assign(held, ReadWithin(scheduling_, operand.source,
                                                    IndexAt(operand, step, row, column), lanes))}));
    const auto at = [&](std::int64_t below) {
      return Index(Index(Index(operand.tile, step % 2), row + below), column);
    };
    Block stores;
    if (lanes == 1 || RunsAlongColumns(operand)) {
      stores.push_back(Assign(Index(AsVectors(AddressOf(at(0)), lanes), 0), held));
    } else {
      for (std::int64_t lane = 0; lane < lanes; ++lane) stores.push_back(Assign(at(lane), Lane(held, lane)));
    }
    Append(publish, in_turns(pieces % GroupSize() == 0 ? stores : Block{If(Less(piece, pieces), stores)}));
  }

  Block Passes(const Expr& step, const Expr& count, int unroll) const {
    const Expr pass = Variable("pass", kInt);
    Substitution copies;
    for (const auto& [place, number] : reads_) {
      const Operand& operand = operands_[number];
      Expr row = pass;
      for (const auto& [variable, first, stride, passes] : operand.counters)
        row = row * passes + (Cast(kInt, variable) - first) / stride;
      copies[place] = Index(Index(Index(operand.tile, step % 2), row), operand.position ? operand.within : 0);
    }
    Block body = Substitute(loop_.body, copies);
    if (unroll != 1) UnrollShortLoops(body, definitions_, kMostUnrolled);
    body.insert(body.begin(), Let(loop_.target, start_ + (step * depth_ + pass) * stride_));
    return Clone({Repeat(pass, count, std::move(body), unroll)});
  }

  // With `between` after the fetch, so that it hides the wait.
  Block Staged(const Expr& step, Block between) {
    Block fetch;
    Block publish;
    for (const Operand& operand : operands_) Copy(operand, step, fetch, publish);
    fetch.front().comment = between.empty()
                                ? "The group copies what the first step reads, from within the buffers."
                                : "The next step's copies are on their way during this one.";
    Append(fetch, std::move(between));
    Append(fetch, std::move(publish));
    fetch.push_back(Barrier());
    return fetch;
  }

  Block Steps() {
    constexpr int kPartly = 8;
    Block out = Staged(0, {});
    const Expr step = Variable("step", kInt);
    const Expr steps = passes_ / depth_;
    const int unroll = depth_ <= kMostUnrolled / 2 ? kUnrollAll : kPartly;
    out.push_back(Commented(
        fmt::format(
            "Steps of {} passes. One copy is read while the other is written, so one barrier is enough.",
            depth_),
        Repeat(step, steps, Staged(step + 1, Passes(step, depth_, unroll)), 1)));
    if (ConstantOf(passes_ % depth_) != 0)
      out.push_back(Commented("The passes that are left over.", Passes(steps, passes_ % depth_, 1).front()));
    return out;
  }

  Scheduling& scheduling_;
  TileLoop shape_;
  Grid grid_;
  Definitions definitions_;

  Stmt loop_;
  Expr start_;
  std::int64_t stride_ = 1;
  Expr passes_;
  std::int64_t depth_ = 1;  // the passes of one step
  std::vector<Operand> operands_;
  std::map<Expr, std::size_t> reads_;  // the operand of each place
  bool has_wide_fetch_ = false;

  TilePlace place_;
  Axis rows_;
  Axis quads_;
  Axis lanes_;
  Expr column_;  // of a result in the tile
  Expr row_;
};

void WorkInTiles(Scheduling& scheduling, const TileLoop& shape) {
  RequireFreeWorkItems(scheduling.kernel);
  if (!Contains(scheduling.kernel.body, Kind::kLoop)) throw Decline("it has no loop");
  scheduling.kernel.body = WithoutInductions(std::move(scheduling.kernel.body));
  FixShortLoops(scheduling, 1);
  PromoteElements(scheduling);
  LoopTiler(scheduling, shape).Run();
}

const Registration kWorkInTiles(WorkInTiles, kInlinesAll);

}  // namespace
}  // namespace clgauge::source::nest

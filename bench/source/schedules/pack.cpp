#include "source/schedules/pack.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "source/nest/effects.h"
#include "source/nest/loops.h"
#include "source/schedules/relaunch.h"
#include "source/schedules/vectorise.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kMostPackedBytes = 512 << 10;  // of a thread's stack
constexpr std::int64_t kUsualPasses = 1024;

// The places in memory that an expression reads, whichever way its conditions go.
void AddSureReads(const Expr& value, std::set<Expr>& places) {
  if (IsMemory(value)) {
    places.insert(value);
  } else if (value.Is(Op::kSelect) || IsLogical(value)) {
    AddSureReads(value[0], places);
  } else if (!value.Is(Op::kAddress)) {
    for (const Expr& operand : value->operands) AddSureReads(operand, places);
  }
}

class Packer {
 public:
  Packer(Scheduling& scheduling, const Block& body, const Panel& panel)
      : scheduling_(scheduling),
        panel_(panel),
        definitions_(body),
        declared_(DeclaredIn(body)),
        whole_(body) {}

  Block Run(Block& body) {
    auto [declarations, guard, core] = SplitGuard(body);
    Expr of_rows = Truth(true);
    for (const Expr& test : Conjuncts(definitions_.Resolve(guard))) {
      if (!IsHarmless(test) || MentionsAny(test, declared_) || (AlongRows(test) && AlongLanes(test))) {
        throw Decline("its guard does not keep rows and columns apart");
      }
      Expr& part = AlongLanes(test) ? of_lanes_ : of_rows;
      part = And(part, test);
    }
    for (Stmt& one : core) {
      if (one.Is(Kind::kLoop)) PackLoop(one);
    }
    if (copies_.empty()) throw Decline("no loop of it reads the same in all rows");
    declarations.push_back(If(guard, core));
    body = std::move(declarations);

    const Expr wanted = Declare(arrays_, "is_wanted", Truth(false));
    Stmt blocks = panel_.blocks;
    blocks.body = {Repeat(panel_.rows.counter, panel_.rows.count, {Assign(wanted, Or(wanted, of_rows))})};
    Append(arrays_, Clone({blocks}));
    arrays_.push_back(If(wanted, std::move(copies_)));
    return std::move(arrays_);
  }

 private:
  bool AlongRows(const Expr& value) const {
    return MentionsAny(value, {panel_.rows.counter, panel_.blocks.target});
  }
  bool AlongLanes(const Expr& value) const {
    return MentionsAny(value, {panel_.lanes.counter, panel_.vectors.counter});
  }

  void PackLoop(Stmt& loop) {
    const std::optional<Range> range = RangeOf(loop);
    if (!range || ConstantOf(range->step) != 1 || BreaksOut(loop.body)) return;
    std::set<Expr> places;
    for (const Stmt& one : loop.body) {
      if (one.value) AddSureReads(one.value, places);
    }
    std::set<Expr> others = declared_;
    others.erase(loop.target);
    for (const Expr& place : places) {
      const Expr resolved = definitions_.Resolve(place);
      const bool is_shared = place.type().is_scalar() && !place.type().is_volatile && AlongLanes(resolved) &&
                             !AlongRows(resolved) && Mentions(resolved, loop.target) &&
                             !MentionsAny(resolved, others) && !ReadsMemory(AddressOf(resolved));
      if (is_shared && IsOnlyRead(definitions_.RootOf(place))) Copy(loop, *range, place);
    }
  }

  bool IsOnlyRead(const Expr& root) const {
    return root && std::ranges::none_of(AccessesOf(whole_), [&](const Access& one) {
             return one.writes && definitions_.RootOf(one.place) == root;
           });
  }

  void Copy(Stmt& loop, const Range& range, const Expr& place) {
    const std::int64_t width = panel_.vectors.count * panel_.lanes.count;
    const Expr first = definitions_.Resolve(range.first);
    const Expr limit = definitions_.Resolve(range.limit);
    std::vector<contract::Condition> needs;
    const auto from = scheduling_.OnHost(first, needs);
    const auto to = scheduling_.OnHost(limit, needs);
    if (!from || !to) return;
    const auto seen = static_cast<std::uint64_t>(
        std::max<std::int64_t>(scheduling_.GreatestOf(*to - *from).value_or(1), 1));
    const std::int64_t room = (kMostPackedBytes - bytes_) / (width * place.type().Size());
    const std::int64_t most =
        (*to - *from).is_constant()
            ? static_cast<std::int64_t>(seen)
            : std::min(room, std::max(kUsualPasses, static_cast<std::int64_t>(2 * std::bit_ceil(seen))));
    needs.emplace_back(contract::AtMost{*to - *from, most});
    const Expr root = definitions_.RootOf(place);
    if (most > room || most < 1 || !scheduling_.TryRequire(needs) ||
        !scheduling_.TryRequireUnaliased(root, whole_, false))
      return;

    Type type = ArrayOf(ArrayOf(place.type().Plain(), width), most);
    type.alignment = 64;
    bytes_ += type.Size();
    const Expr packed = Variable(root->text + "_packed", type);
    arrays_.push_back(
        Commented(fmt::format("What all rows read of {}, side by side.", root->text), Let(packed)));
    const Expr copy = Index(Index(packed, loop.target - first),
                            panel_.vectors.counter * panel_.lanes.count + panel_.lanes.counter);
    const Block pass = Guarded(of_lanes_, {Assign(copy, definitions_.Resolve(place))});
    Append(copies_, Clone({For(loop.target, first, limit, 1,
                               {Repeat(panel_.vectors.counter, panel_.vectors.count,
                                       Vectorise(scheduling_, pass, panel_.lanes))})}));
    loop.body = Substitute(std::move(loop.body), {{place, copy}});
  }

  Scheduling& scheduling_;
  const Panel& panel_;
  Definitions definitions_;
  std::set<Expr> declared_;
  Block whole_;
  Expr of_lanes_ = Truth(true);  // the part of the guard that differs between them
  Block arrays_;
  Block copies_;
  std::int64_t bytes_ = 0;
};

}  // namespace

Block Pack(Scheduling& scheduling, Block& body, const Panel& panel) {
  return Packer(scheduling, body, panel).Run(body);
}

}  // namespace clgauge::source::nest

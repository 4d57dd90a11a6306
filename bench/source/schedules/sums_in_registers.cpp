// A loop that updates one element of a buffer must load and store it in every pass, in case another pointer
// leads to it. This keeps the element in a variable.
#include "source/schedules/sums_in_registers.h"

#include <algorithm>
#include <span>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/hazards.h"
#include "source/nest/loops.h"
#include "source/nest/normalise.h"
#include "support/text.h"

namespace clgauge::source::nest {
namespace {

class Promoter {
 public:
  Promoter(Scheduling& scheduling, bool takes_reads)
      : scheduling_(scheduling), definitions_(scheduling.kernel.body), takes_reads_(takes_reads) {}

  // The outermost loop gets the first chance. Returns after one change, which the analyses do not know of.
  bool PromoteOne(Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      if (block[at].Is(Kind::kLoop)) {
        std::set<Expr> tried;
        for (const Access& access : AccessesOf({block[at]})) {
          if (!access.call && tried.insert(access.place).second && Promote(block, at, access.place))
            return true;
        }
      }
      if (PromoteOne(block[at].body) || PromoteOne(block[at].otherwise)) return true;
    }
    return false;
  }

  Promoted promoted;

 private:
  bool IsElement(const Expr& other) const {
    return IsMemory(other) && other.type() == place_.type() && definitions_.AddressOf(other) == address_;
  }

  // Whether a statement may run while the element is in the variable.
  bool Allows(const Stmt& statement, bool writes) const {
    const bool is_hidden = AnyPart(statement, [&](const Expr& part) {
      return IsCall(part, CallKind::kUnknown) || (writes && IsCall(part, CallKind::kAtomic)) ||
             (part.Is(Op::kAddress) && IsElement(part[0]));
    });
    const auto is_fixed = [&](const Expr& part) { return IsInvariant(part, statement); };
    return !is_hidden && !Contains(statement, Kind::kBarrier) && !BreaksOut({statement}) &&
           std::ranges::all_of(AddressPartsOf(place_), is_fixed) &&
           std::ranges::all_of(AccessesOf({statement}),
                               [&](const Access& other) { return IsApart(other, writes); });
  }

  // Whether an access is to the element itself, or surely to none of its bytes, other buffers aside.
  bool IsApart(const Access& other, bool writes) const {
    if (other.place.type().is_volatile) return false;
    if ((!writes && !other.writes) || definitions_.RootOf(other.place) != root_) return true;
    if (other.call) return false;
    if (IsElement(other.place)) return writes;
    const std::optional<std::int64_t> distance =
        (definitions_.AddressOf(other.place) - address_).AsConstant();
    return distance && (*distance >= place_.type().Size() || -*distance >= other.place.type().Size());
  }

  bool SurelyReads(const Expr& value) const {
    if (!value) return false;
    if (IsElement(value)) return true;
    const bool is_lazy = value.Is(Op::kSelect) || IsLogical(value);
    return is_lazy ? SurelyReads(value[0])
                   : std::ranges::any_of(value->operands, [&](const Expr& one) { return SurelyReads(one); });
  }

  // The loops that must make a pass for a block to surely read or write the element. Nothing if it may not.
  std::optional<std::vector<const Stmt*>> WayTo(std::span<const Stmt> block, bool writes) const {
    for (const Stmt& one : block) {
      const bool stores = one.Is(Kind::kAssign) && IsElement(one.target);
      if (stores || (!writes && (SurelyReads(one.value) || SurelyReads(one.condition))))
        return std::vector<const Stmt*>();
      if (BreaksOut({one})) break;
    }
    for (const Stmt& one : block) {
      if (BreaksOut({one})) break;
      auto way = one.Is(Kind::kLoop) ? WayTo(one.body, writes) : std::nullopt;
      if (!way) continue;
      way->insert(way->begin(), &one);
      return way;
    }
    return std::nullopt;
  }

  static Expr EntryOf(const Stmt& loop) {
    return loop.target ? Substitute(loop.condition, {{loop.target, loop.value}}) : loop.condition;
  }

  // Whether the host can tell that a loop makes a pass, and the launches show that it does.
  bool IsEntered(const Stmt& loop, std::vector<contract::Condition>& needs) const {
    if (ConstantOf(definitions_.Resolve(EntryOf(loop))) == 1) return true;
    const std::optional<Range> range = RangeOf(loop);
    const auto first = range ? scheduling_.OnHost(definitions_.Resolve(range->first), needs) : std::nullopt;
    const auto limit = first ? scheduling_.OnHost(definitions_.Resolve(range->limit), needs) : std::nullopt;
    if (limit) needs.emplace_back(contract::AtMost{*first + 1, *limit});
    return limit && scheduling_.GreatestOf(*first - *limit).value_or(0) < 0;
  }

  // The condition under which the statements surely touch the element, and else do nothing. Null if none.
  Expr GuardOf(const Block& statements, bool writes, std::vector<contract::Condition>& needs) const {
    const auto way = WayTo(statements, writes);
    if (!way) return {};
    Expr guard = Truth(true);
    for (const Stmt* loop : *way) {
      std::vector<contract::Condition> more;
      if (IsEntered(*loop, more)) {
        needs.insert(needs.end(), more.begin(), more.end());
      } else if (loop == &statements.front() && statements.size() == 1) {
        guard = EntryOf(*loop);
      } else {
        return {};
      }
    }
    return guard;
  }

  // The first and the last statement around a loop that name the element, with none in between that forbids
  // it.
  std::pair<std::size_t, std::size_t> Around(const Block& block, std::size_t loop) const {
    const auto names = [&](const Stmt& one) {
      return !one.condition && AnyPart(one, [&](const Expr& part) { return IsElement(part); });
    };
    std::pair range(loop, loop);
    for (std::size_t at = loop; at-- > 0 && Allows(block[at], true);)
      range.first = names(block[at]) ? at : range.first;
    for (std::size_t at = loop + 1; at < block.size() && Allows(block[at], true); ++at)
      range.second = names(block[at]) ? at : range.second;
    return range;
  }

  bool Promote(Block& block, std::size_t at, const Expr& place) {
    place_ = place;
    root_ = definitions_.RootOf(place);
    if (!root_ || !place.type().is_number() || place.type().space == Space::kPrivate ||
        (place.Is(Op::kMember) && place->number < 0))
      return false;
    address_ = definitions_.AddressOf(place);
    const bool writes = AnyStatement(
        block[at], [&](const Stmt& one) { return one.Is(Kind::kAssign) && IsElement(one.target); });
    if ((!writes && !takes_reads_) || !Allows(block[at], writes)) return false;
    const auto [first, last] = writes ? Around(block, at) : std::pair(at, at);
    const auto begin = block.begin() + static_cast<std::ptrdiff_t>(first);
    const auto end = block.begin() + static_cast<std::ptrdiff_t>(last + 1);
    const Block statements(begin, end);
    std::vector<contract::Condition> needs;
    const Expr guard = GuardOf(statements, writes, needs);
    const contract::Terms before = scheduling_.terms;
    if (!guard || !scheduling_.TryRequire(needs) ||
        !scheduling_.TryRequireUnaliased(root_, statements, writes)) {
      scheduling_.terms = before;
      return false;
    }
    if (writes || !promoted.line)
      promoted.line =
          InnermostLine({block[at]}, [&](const Access& access) { return IsElement(access.place); });
    if (std::ranges::count(promoted.roots, root_->text) == 0) promoted.roots.push_back(root_->text);
    const Block cached = Cached(statements, guard, writes);
    block.insert(block.erase(begin, end), cached.begin(), cached.end());
    return true;
  }

  Block Cached(const Block& statements, const Expr& guard, bool writes) const {
    const Expr variable = Variable(root_->text + '_' + (place_.Is(Op::kMember) ? place_->text : "value"),
                                   place_.type().Plain());
    Block cached{Let(variable, place_)};
    Append(cached,
           Replace(statements, [&](const Expr& part) { return IsElement(part) ? variable : Expr(); }));
    if (cached[1].Is(Kind::kAssign) && cached[1].target == variable && !Mentions(cached[1].value, variable)) {
      cached.erase(cached.begin());
      cached[0].kind = Kind::kLet;
    }
    if (writes) {
      cached[0] = Commented("In a register until the loop has ended.", cached[0]);
      cached.push_back(Assign(place_, variable));
    }
    return ConstantOf(guard) ? cached : Block{If(guard, cached)};
  }

  Scheduling& scheduling_;
  Definitions definitions_;
  bool takes_reads_;
  Expr place_;  // the element in question
  Expr root_;
  Polynomial address_;
};

void KeepSumsInRegisters(Scheduling& scheduling, const Promote& /*parameters*/) {
  RequireIndependentWorkItems(scheduling.kernel);
  const Promoted promoted = PromoteElements(scheduling, /*takes_reads=*/false);
  if (promoted.roots.empty())
    throw Decline("no loop of it keeps to one element that a variable could stand for");
  scheduling.summary =
      fmt::format("keep the element of {} in a register during the loop", Listed(promoted.roots));
  scheduling.line = promoted.line;
}

const Registration kKeepSumsInRegisters(KeepSumsInRegisters);

}  // namespace

Promoted PromoteElements(Scheduling& scheduling, bool takes_reads) {
  constexpr int kMostVariables = 48;
  Promoted promoted;
  for (int count = 0; count < kMostVariables; ++count) {
    Promoter promoter(scheduling, takes_reads);
    promoter.promoted = promoted;
    if (!promoter.PromoteOne(scheduling.kernel.body)) break;
    promoted = promoter.promoted;
  }
  return promoted;
}

}  // namespace clgauge::source::nest

#include "source/schedules/vectorise.h"

#include <algorithm>
#include <span>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/normalise.h"
#include "source/schedules/lanes.h"

namespace clgauge::source::nest {
namespace {

// Whether it costs less to run a block for no lane than to ask.
bool IsTrifle(const Block& block) {
  constexpr std::size_t kFew = 4;
  return block.size() <= kFew && std::ranges::all_of(block, [](const Stmt& one) {
           const bool assigns = one.Is(Kind::kLet) || (one.Is(Kind::kAssign) &&
                                                       one.target.Is(Op::kVariable) && !IsMemory(one.target));
           return assigns && (!one.value || IsHarmless(one.value)) &&
                  !AnyPart(one.value, [](const Expr& part) { return IsCall(part, CallKind::kRounded); });
         });
}

// `if (a && b)` as `if (a) if (b)`, where b loads. It then loads nothing once no lane is left.
std::optional<Stmt> WithLoadsNested(const Stmt& branch) {
  const std::vector<Expr> tests = Conjuncts(branch.condition);
  const auto loads =
      tests.size() > 1 ? std::find_if(tests.begin() + 1, tests.end(), ReadsMemory) : tests.end();
  if (loads == tests.end() || !branch.otherwise.empty()) return std::nullopt;
  return If(Conjunction({tests.begin(), loads}), {If(Conjunction({loads, tests.end()}), branch.body)});
}

class Vectoriser {
 public:
  Vectoriser(Scheduling& scheduling, const Block& body, const Axis& axis, const std::map<Expr, Axes>& seeds,
             const Substitution& given)
      : scheduling_(scheduling), count_(axis.count), lanes_(scheduling, body, axis, seeds, given) {}

  // `is_spine` says that nothing follows the block.
  Block Run(std::span<const Stmt> block, const Mask& mask, bool is_spine) {
    Block out;
    for (std::size_t at = 0; at < block.size(); ++at) {
      const Stmt& one = block[at];
      const std::size_t first = out.size();
      Statement(one, mask, is_spine && at + 1 == block.size(), out);
      if (first < out.size() && out[first].comment.empty()) out[first].comment = one.comment;
      if (live_ && BreaksOut({one}) && at + 1 < block.size()) {
        const Expr left = Declare(out, "mask", Binary("&", mask.bits, live_));
        out.push_back(If(AnyOn(scheduling_, left), Run(block.subspan(at + 1), {left}, false)));
        break;
      }
    }
    return out;
  }

 private:
  void Statement(const Stmt& one, const Mask& mask, bool is_last, Block& out) {
    if (one.Is(Kind::kIf)) return Branch(one, mask, is_last, out);
    if (one.Is(Kind::kLoop)) return Loop(one, mask, out);
    if (one.Is(Kind::kBreak) && live_)
      return out.push_back(Assign(live_, Binary("&", live_, Unary("~", mask.bits))));
    if (lanes_.dependence().Of(one) == 0) return out.push_back(one);
    if (HasEffects(one.value)) return InTurn(one, mask, out);
    if (one.Is(Kind::kLet)) {
      declared_under_[one.target] = mask.bits;
      return out.push_back(lanes_.Declare(one, mask));
    }
    const Expr values = lanes_.Vector(one.value, mask);
    if (!one.target.Is(Op::kVariable) || IsMemory(one.target))
      return out.push_back(lanes_.Store(one.target, values, mask));
    // Lanes that were off at a variable's declaration never read it.
    const Expr variable = lanes_.Vector(one.target, mask);
    const bool is_for_all = !mask.bits || declared_under_[one.target] == mask.bits;
    out.push_back(Assign(variable, is_for_all ? values : Blend(mask.bits, values, variable)));
  }

  // A call with effects, lane by lane.
  void InTurn(const Stmt& one, const Mask& mask, Block& out) {
    Expr results;
    if (one.target) {
      declared_under_[one.target] = mask.bits;
      results = out.emplace_back(lanes_.Declare(Let(one.target), mask)).target;
    }
    for (std::int64_t lane = 0; lane < count_; ++lane) {
      const Expr call = lanes_.InLane(one.value, lane, mask);
      Block turn;
      if (results) {
        const Expr result = Declare(turn, "result", call);
        turn.push_back(Assign(Lane(results, lane), result));
      } else {
        turn.push_back(Do(call));
      }
      Append(out, mask.bits ? Block{If(Lane(mask.bits, lane), turn)} : turn);
    }
  }

  void Branch(const Stmt& branch, const Mask& mask, bool is_last, Block& out) {
    if (!lanes_.Varies(branch.condition)) {
      Block taken = Run(branch.body, mask, is_last);
      return out.push_back(If(branch.condition, std::move(taken), Run(branch.otherwise, mask, is_last)));
    }
    if (const std::optional<Stmt> nested = WithLoadsNested(branch))
      return Branch(*nested, mask, is_last, out);
    const bool seldom_holds = (ReadsMemory(branch.condition) && !Contains(branch.body, Kind::kLoop)) ||
                              std::ranges::any_of(Conjuncts(branch.condition), [&](const Expr& test) {
                                return test.Is(Op::kBinary, "==") && lanes_.Varies(test);
                              });
    if (mask.bits || seldom_holds || IsTrifle(branch.body) ||
        !(is_last || Contains(branch.body, Kind::kLoop)))
      return Masked(branch, mask, out);
    // Mostly all lanes go the same way, and need no mask.
    const Expr whole = lanes_.HoldsInAll(branch.condition);
    Block all = Clone(Run(branch.body, mask, is_last));
    Block some;
    Masked(branch, mask, some);
    out.push_back(If(whole, std::move(all), std::move(some)));
  }

  void Masked(const Stmt& branch, const Mask& mask, Block& out) {
    const Expr taken = Declare(out, "mask", lanes_.Within(mask, lanes_.Vector(branch.condition, mask)).bits);
    const Expr other = branch.otherwise.empty()
                           ? Expr()
                           : Declare(out, "others", lanes_.Within(mask, Unary("~", taken)).bits);
    for (const auto& [arm, bits] : {std::pair(&branch.body, taken), {&branch.otherwise, other}}) {
      if (arm->empty()) continue;
      Block masked = Run(*arm, {bits}, false);
      Append(out, IsTrifle(*arm) ? masked : Block{If(AnyOn(scheduling_, bits), masked)});
    }
  }

  void Loop(const Stmt& loop, const Mask& mask, Block& out) {
    const Expr outer = std::exchange(live_, Expr());
    Stmt vectors = loop;
    if (loop.target && lanes_.Varies(loop.target)) {
      const Stmt let = lanes_.Declare(loop, mask);
      vectors.target = let.target;
      vectors.value = let.value;
    }
    Mask after = mask;
    if (lanes_.dependence().OfPasses(loop) == 0) {
      vectors.body = Run(loop.body, mask, false);
    } else {
      live_ = Declare(out, "live", lanes_.Bits(mask));
      out.back().comment = "The lanes that have not left the loop.";
      after = {live_, BreaksOut(loop.body)};
      vectors.condition = Cast(kBool, AnyOn(scheduling_, live_));
      vectors.body = {Assign(live_, Binary("&", live_, lanes_.Vector(loop.condition, {live_}))),
                      If(Not(vectors.condition), {Break()})};
      const Expr passing = Declare(vectors.body, "mask", live_);
      Append(vectors.body, Run(loop.body, {passing}, false));
    }
    if (loop.target) vectors.next = lanes_.NextOf(loop, after);
    out.push_back(std::move(vectors));
    live_ = outer;
  }

  Scheduling& scheduling_;
  std::int64_t count_;
  Lanes lanes_;
  Expr live_;  // of the innermost loop, if its lanes can leave it at different times
  Substitution declared_under_;
};

}  // namespace

Block Vectorise(Scheduling& scheduling, Block body, const Axis& lanes, const Substitution& given) {
  if (lanes.count == 1) return Substitute(std::move(body), {{lanes.counter, 0}});
  std::map<Expr, Axes> seeds{{lanes.counter, 1}};
  for (const auto& [scalar, vector] : given) seeds[scalar] = 1;
  body = Scalarise(scheduling, std::move(body), lanes, seeds);
  return WithoutDeadCode(Vectoriser(scheduling, body, lanes, seeds, given).Run(body, {}, true));
}

}  // namespace clgauge::source::nest

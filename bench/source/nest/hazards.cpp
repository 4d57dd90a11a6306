#include "source/nest/hazards.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "source/decline.h"
#include "source/nest/built_ins.h"
#include "source/nest/definitions.h"
#include "source/nest/dependence.h"
#include "source/nest/effects.h"
#include "source/nest/print.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kFarthestNeighbour = 64;

bool IsId(const Expr& part) { return IsCall(part, CallKind::kWorkItem) && part->text.ends_with("_id"); }

// A compare-exchange that expects what it last saw only retries. One that expects a constant takes a lock.
bool Retries(const Stmt& statement, const Definitions& definitions) {
  const Expr& call = statement.value;
  return IsCall(call, CallKind::kAtomic) && call->text.ends_with("cmpxchg") &&
         !ConstantOf(definitions.Resolve(call[1]));
}

bool Polls(const Stmt& statement) {
  return std::ranges::any_of(OwnAccessesOf(statement), [](const Access& access) {
    return access.call ? IsCall(access.call, CallKind::kAtomic)
                       : access.place.type().is_volatile && !access.writes;
  });
}

void RequireNoWaiting(const Stmt& loop, const Definitions& definitions) {
  if (AnyStatement(loop, [&](const Stmt& one) { return Retries(one, definitions); })) return;
  std::map<Expr, Axes> polled;
  const bool tests = AnyStatement(loop, [&](const Stmt& one) {
    if (!Polls(one)) return false;
    if (one.target && OwnerOf(one.target)) polled[OwnerOf(one.target)] = 1;
    return static_cast<bool>(one.condition);
  });
  if (tests || (!polled.empty() && Dependence({loop}, polled).OfPasses(loop) != 0)) {
    throw Decline("its loop at line {} may wait for other work-items", loop.line.number);
  }
}

// Declines where a read lies a few work-items from a write, with no barrier between them.
class RaceFinder {
 public:
  explicit RaceFinder(const Definitions& definitions) : definitions_(definitions) {}

  void Walk(const Block& block, std::int64_t most_items) {
    for (const Stmt& one : block) {
      if (one.Is(Kind::kBarrier)) seen_.clear();
      for (const Access& access : OwnAccessesOf(one)) {
        if (access.call || access.place.type().space == Space::kPrivate) continue;
        Note({access.place, access.writes, definitions_.AddressOf(access.place), most_items});
      }
      Walk(one.body, one.Is(Kind::kIf) ? std::min(most_items, BoundOf(one.condition)) : most_items);
      Walk(one.otherwise, most_items);
    }
  }

 private:
  struct Seen {
    Expr place;
    bool writes = false;
    Polynomial address;
    std::int64_t most_items = 0;  // as in `if (id < 16)`; 0 behind a test for one id
  };

  std::int64_t BoundOf(const Expr& condition) const {
    std::int64_t bound = kFarthestNeighbour + 1;
    for (const Expr& test : Conjuncts(definitions_.Resolve(condition))) {
      if (!IsComparison(test) || !AnyPart(test, IsId)) continue;
      if (test->text == "==") bound = 0;
      if (test->text == "<") bound = std::min(bound, ConstantOf(test[1]).value_or(bound));
    }
    return bound;
  }

  void Note(const Seen& access) {
    for (const Seen& other : seen_) {
      if (access.writes == other.writes) continue;
      const Seen& read = access.writes ? other : access;
      if (Collide(access.writes ? access : other, read)) {
        throw Decline("it reads {} where another work-item may write", Print(read.place));
      }
    }
    seen_.push_back(access);
  }

  static bool Collide(const Seen& write, const Seen& read) {
    const std::int64_t distance = (read.address - write.address).AsConstant().value_or(0);
    if (distance == 0 || write.most_items == 0 || read.most_items == 0) return false;
    bool is_neighbours = false;
    for (const auto& [monomial, stride] : write.address.terms()) {
      if (monomial.size() != 1 || distance % stride != 0) continue;
      const std::int64_t items = distance / stride;
      if (IsId(monomial[0])) {
        is_neighbours = is_neighbours || (items < write.most_items && std::abs(items) <= kFarthestNeighbour);
      } else if (monomial[0].type().is_integer() && std::abs(items) == 1 &&
                 stride > write.place.type().Size()) {
        return false;  // its own element, of the pass before
      }
    }
    return is_neighbours;
  }

  const Definitions& definitions_;
  std::vector<Seen> seen_;
};

}  // namespace

void RequireNoLockstep(const Kernel& kernel) {
  for (const Access& access : AccessesOf(kernel.body)) {
    const Type& type = access.place.type();
    if (!access.call && type.is_volatile && type.space == Space::kLocal) {
      throw Decline("its volatile local memory may count on the lockstep of a warp");
    }
  }
}

void RequireIndependentWorkItems(const Kernel& kernel) {
  const std::set<Expr> unknown =
      FindParts(kernel.body, [](const Expr& part) { return IsCall(part, CallKind::kUnknown); });
  if (!unknown.empty()) throw Decline("it calls {}", (*unknown.begin())->text);
  RequireNoLockstep(kernel);
  const Definitions definitions(kernel.body);
  Visit(kernel.body, [&](const Stmt& statement) {
    if (statement.Is(Kind::kLoop)) RequireNoWaiting(statement, definitions);
  });
  RaceFinder(definitions).Walk(kernel.body, kFarthestNeighbour + 1);
}

std::optional<std::string> CooperationIn(const Kernel& kernel) {
  if (Contains(kernel.body, Kind::kBarrier)) return "barriers";
  const auto is_local = [](const Expr& part) { return part.type().space == Space::kLocal; };
  const auto leads_there = [&](const Expr& part) {
    return is_local(part) || (part.type().is_pointer() && part.type().element->space == Space::kLocal);
  };
  return FindParts(kernel.body, leads_there).empty() ? std::nullopt : std::optional("local memory");
}

bool AsksAboutGroups(const Kernel& kernel) {
  return !FindParts(kernel.body, [](const Expr& part) {
            return IsCall(part, CallKind::kWorkItem) && !part->text.starts_with("get_global");
          }).empty();
}

}  // namespace clgauge::source::nest

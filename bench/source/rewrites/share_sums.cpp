// A few work-items with a long sum each leave a GPU idle. This gives each sum to several "sharers", which
// take every n-th term and then add up their parts in local memory.
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/point.h"
#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"
#include "source/rewrites/known_values.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/loops.h"
#include "source/rewrites/wording.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

constexpr std::int64_t kShortestSum = 64;

// Whether an expression is the sum plus or minus terms that do not name it.
bool AddsTo(const clang::Expr& value, const clang::VarDecl& sum) {
  if (VariableOf(value) == &sum) return true;
  const clang::Expr& bare = *value.IgnoreParenImpCasts();
  if (const std::string name = BuiltInOf(bare); name == "fma" || name == "mad") {
    return AddsTo(*llvm::cast<clang::CallExpr>(bare).getArg(2), sum);
  }
  const auto* binary = dyn_cast<clang::BinaryOperator>(&bare);
  return binary != nullptr && binary->isAdditiveOp() &&
         (AddsTo(*binary->getLHS(), sum) ||
          (binary->getOpcode() == clang::BO_Add && AddsTo(*binary->getRHS(), sum)));
}

// How often a statement names the sum, if all that it does is add to it. Else 0.
std::size_t UsesInAddition(const Unit& unit, const clang::Expr& statement, const clang::VarDecl& sum) {
  const clang::Expr* place = WrittenBy(statement);
  if (place == nullptr || VariableOf(*place) != &sum || !IsDiscarded(unit, statement)) return 0;
  const auto* binary = dyn_cast<clang::BinaryOperator>(&statement);
  if (binary == nullptr) return 1;
  const clang::Expr& value = *binary->getRHS()->IgnoreParenImpCasts();
  const bool truncates =
      LaneType(sum.getType())->isIntegerType() && !LaneType(value.getType())->isIntegerType();
  if (truncates) return 0;
  if (binary->getOpcode() == clang::BO_AddAssign || binary->getOpcode() == clang::BO_SubAssign) return 1;
  return binary->getOpcode() == clang::BO_Assign && AddsTo(value, sum) ? 2 : 0;
}

// The variables that a loop hands from pass to pass. Declines unless it only adds to them.
std::vector<const clang::VarDecl*> SumsOf(const Unit& unit, const clang::Stmt& loop,
                                          const clang::Stmt& body) {
  const std::vector<const clang::VarDecl*> own = DeclaredIn(loop);
  std::vector<const clang::VarDecl*> sums;
  for (const clang::DeclRefExpr* use : FindAll<clang::DeclRefExpr>(loop)) {
    const clang::VarDecl* variable = VariableOf(*use);
    if (variable == nullptr || std::ranges::count(own, variable) + std::ranges::count(sums, variable) > 0 ||
        !IsModified(*variable, loop) || OnlyCounts(unit, *variable, body)) {
      continue;
    }
    std::size_t uses = 0;
    for (const clang::Expr* node : FindAll<clang::Expr>(*LoopBodyOf(loop)))
      uses += UsesInAddition(unit, *node, *variable);
    const clang::QualType type = LaneType(variable->getType());
    if (uses != UsesOf(*variable, loop).size() || !type->isArithmeticType() || type->isBooleanType()) {
      throw Decline("its loop does more with {} than add to it", variable->getNameAsString());
    }
    sums.push_back(variable);
  }
  if (sums.empty()) throw Decline("its loop makes no sum");
  return sums;
}

CountedLoop RequireLongCount(const Unit& unit, const clang::Stmt& loop, const clang::Stmt& body) {
  const std::optional<CountedLoop> counted = AsCounted(loop);
  const auto* step = counted ? dyn_cast<clang::UnaryOperator>(counted->step) : nullptr;
  if (step == nullptr || !step->isIncrementOp() ||
      unit.BytesOf(counted->counter->getType()) < sizeof(std::int32_t) ||
      (counted->test->getOpcode() != clang::BO_LT && counted->test->getOpcode() != clang::BO_LE) ||
      !OnlyCounts(unit, *counted->counter, body) || !IsInvariant(*counted->limit, loop)) {
    throw Decline("its first loop does not count up by one");
  }
  if (!counted->first->IgnoreParenImpCasts()->getType()->isIntegerType())
    throw Decline("its first loop starts at a floating-point value");
  if (ConstantRangeOf(unit, loop).value_or(kShortestSum) < kShortestSum)
    throw Decline("its first loop is short");
  if (HasBreak(unit, loop) || HasReturnOrGoto(loop)) throw Decline("its first loop may end early");
  return *counted;
}

// All sharers run the code up to the loop's end, so it may not store.
void RequireNoStoreUpTo(const Unit& unit, const clang::Stmt& loop) {
  bool stores = ChangesMemory(loop);
  for (const clang::Stmt* part = &loop; unit.ParentOf(*part) != nullptr; part = unit.ParentOf(*part)) {
    if (!llvm::isa<clang::CompoundStmt, clang::IfStmt, clang::AttributedStmt>(unit.ParentOf(*part))) {
      throw Decline("its first loop is inside a switch or an expression");
    }
    for (const clang::Stmt* earlier : unit.ParentOf(*part)->children()) {
      if (earlier == part) break;
      stores = stores || ChangesMemory(*earlier);
    }
  }
  if (stores) throw Decline("it stores before its first loop has ended");
}

// Declines unless the launches show that a condition has this truth for all work-items.
void RequireTruth(Rewriting& rewriting, const clang::Expr* condition, bool truth) {
  if (condition == nullptr || TruthOf(rewriting, *condition) != truth) {
    throw Decline("some of its work-items may not reach the loop");
  }
  AssumeTruth(rewriting, *condition, truth);
}

// For one arm of an `if`.
void RequireTaken(Rewriting& rewriting, const clang::Stmt& arm) {
  const auto& branch = *llvm::cast<clang::IfStmt>(rewriting.unit.ParentOf(arm));
  RequireTruth(rewriting, branch.getCond(), &arm == branch.getThen());
}

// All sharers but one return at the loop's end. On a path around the loop, each would make every store.
void RequireNoStoreOnBypass(Rewriting& rewriting, const clang::Stmt& loop) {
  const Unit& unit = rewriting.unit;
  std::vector<const clang::Stmt*> arms;
  for (const clang::Stmt* part = &loop; unit.ParentOf(*part) != nullptr; part = unit.ParentOf(*part)) {
    if (llvm::isa<clang::IfStmt>(unit.ParentOf(*part))) arms.push_back(part);
    for (const clang::Stmt* other : unit.ParentOf(*part)->children()) {
      if (other == part || !ChangesMemory(*other)) continue;
      for (const clang::Stmt* arm : arms) RequireTaken(rewriting, *arm);
    }
  }
}

// Several sums in one group meet at its barriers, so all of them must get there.
void RequireAllArrive(Rewriting& rewriting, const clang::Stmt& loop) {
  const Unit& unit = rewriting.unit;
  for (const clang::Stmt* part = &loop; unit.ParentOf(*part) != nullptr; part = unit.ParentOf(*part)) {
    if (llvm::isa<clang::IfStmt>(unit.ParentOf(*part))) RequireTaken(rewriting, *part);
    for (const clang::Stmt* earlier : unit.ParentOf(*part)->children()) {
      if (earlier == part) break;
      if (HasReturnOrGoto(*earlier)) RequireTruth(rewriting, ExitConditionOf(*earlier), false);
    }
  }
}

struct Sharing {
  std::size_t sharers = 1;     // of each sum; a power of two
  std::size_t sums = 1;        // in each group
  bool are_neighbours = true;  // else neighbours work on different sums
};

// Returns the name of a sharer's number.
std::string Renumber(Rewriting& rewriting, const Sharing& sharing, Lines& top) {
  for (Launch& launch : rewriting.launches) {
    if (launch.global[0] % sharing.sums != 0)
      throw Decline("{} does not divide its global size", sharing.sums);
    launch.global[0] *= sharing.sharers;
    if (Volume(launch.global) > kLargestIndex) throw Decline("it has enough work-items");
    launch.local.assign(launch.global.size(), 1);
    launch.local[0] = sharing.sharers * sharing.sums;
  }
  const std::size_t divisor = sharing.are_neighbours ? sharing.sharers : sharing.sums;
  std::string sharer = rewriting.unit.FreshName("sharer");
  const std::string item = rewriting.unit.FreshName("item");
  top.push_back(fmt::format("const int {} = get_local_id(0) {} {};", sharer,
                            sharing.are_neighbours ? '%' : '/', divisor));
  top.push_back(sharing.sums == 1
                    ? fmt::format("const size_t {} = get_group_id(0);", item)
                    : fmt::format("const size_t {} = get_group_id(0) * {} + get_local_id(0) {} {};", item,
                                  sharing.sums, sharing.are_neighbours ? '/' : '%', divisor));
  for (const clang::CallExpr* call : QueriesOf(rewriting, "get_global_id", 0))
    rewriting.editor.Replace(*call, item);
  for (const clang::CallExpr* call : QueriesOf(rewriting, "get_global_size", 0)) {
    rewriting.editor.Wrap(*call, "(", fmt::format(" / {})", sharing.sharers));
  }
  return sharer;
}

void ShareSums(Rewriting& rewriting) {
  const Sharing sharing{rewriting.Number("sharers"), rewriting.Number("sums"),
                        rewriting.Number("neighbours") != 0};
  const std::size_t group = sharing.sharers * sharing.sums;
  const Unit& unit = rewriting.unit;
  const clang::Stmt& body = *rewriting.kernel.getBody();
  RequireIndependentWorkItems(rewriting);
  RequireNoPrivatePointers(unit, body);
  if (LoopsIn(body).empty()) throw Decline("it has no loop to share");
  if (!FindAll<clang::GotoStmt>(body).empty()) throw Decline("it has a goto");
  const clang::Stmt& loop = *LoopsIn(body).front();
  const CountedLoop counted = RequireLongCount(unit, loop, body);
  const std::vector<const clang::VarDecl*> sums = SumsOf(unit, loop, body);
  RequireNoStoreUpTo(unit, loop);
  RequireNoStoreOnBypass(rewriting, loop);
  if (sharing.sums > 1) RequireAllArrive(rewriting, loop);

  Lines top{fmt::format("// {} work-items share each sum.", sharing.sharers)};
  const std::string sharer = Renumber(rewriting, sharing, top);
  rewriting.editor.Replace(*counted.first, unit.ConstantOf(*counted.first) == 0
                                               ? sharer
                                               : Operand(rewriting, *counted.first) + " + " + sharer);
  const std::string counter = counted.counter->getNameAsString();
  rewriting.editor.Replace(*counted.step, fmt::format("{} += {}", counter, sharing.sharers));
  // An empty range may start anywhere, as at UINT_MAX.
  if (!unit.ConstantOf(*counted.first))
    Assume(rewriting, fmt::format("{} + {} does not wrap around", counter, sharing.sharers));

  const std::string indent = IndentOf(rewriting);
  const std::string gap = unit.FreshName("gap");
  const std::string distance = sharing.are_neighbours ? gap : fmt::format("{} * {}", gap, sharing.sums);
  Lines before;
  Lines after;
  Lines tree{fmt::format("for (int {0} = {1}; {0} > 0; {0} /= 2) {{", gap, sharing.sharers / 2),
             indent + "barrier(CLK_LOCAL_MEM_FENCE);"};
  Lines totals{"}", fmt::format("if ({} > 0) return;", sharer)};
  for (const clang::VarDecl* sum : sums) {
    const std::string name = sum->getNameAsString();
    const std::string parts = unit.FreshName(name + "_parts");
    top.push_back(fmt::format("local {}[{}];", Declaration(sum->getType(), parts), group));
    before.push_back(fmt::format("if ({} > 0) {} = 0;", sharer, name));
    after.push_back(fmt::format("{}[get_local_id(0)] = {};", parts, name));
    tree.push_back(fmt::format("{0}if ({1} < {2}) {3}[get_local_id(0)] += {3}[get_local_id(0) + {4}];",
                               indent, sharer, gap, parts, distance));
    totals.push_back(fmt::format("{} = {}[get_local_id(0)];", name, parts));
    if (!LaneType(sum->getType())->isIntegerType())
      Assume(rewriting, "the terms may be added in another order");
  }
  after.insert(after.end(), tree.begin(), tree.end());
  after.insert(after.end(), totals.begin(), totals.end());
  InsertAtTop(rewriting, top);
  Surround(rewriting, WithHints(unit, loop), before, after);
  Assume(rewriting, fmt::format("the local size is {}", group));
  rewriting.result.summary = fmt::format("share each sum among {} work-items", sharing.sharers);
  rewriting.result.line = unit.LineOf(loop);
}

const Registration kShareSums("share_sums", ShareSums);

}  // namespace
}  // namespace clgauge::source

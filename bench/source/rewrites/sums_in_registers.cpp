// A loop that updates one element of a buffer must store it in every pass, in case another pointer reads it.
// This keeps the element in a variable, and stores it once.
#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "source/frontend/accesses.h"
#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/loops.h"
#include "source/rewrites/wording.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

std::vector<const clang::DeclRefExpr*> PointersIn(const clang::Stmt& root) {
  std::vector<const clang::DeclRefExpr*> uses = FindAll<clang::DeclRefExpr>(root);
  std::erase_if(uses, [](const clang::DeclRefExpr* use) { return !use->getType()->isPointerType(); });
  return uses;
}

// Whether other work-items or a later pass could see that a store has been put off.
bool HidesAccesses(const clang::Stmt& root) {
  return HasReturnOrGoto(root) || !FindAll<clang::AsmStmt>(root).empty() ||
         std::ranges::any_of(FindAll<clang::CallExpr>(root),
                             [](const auto* call) { return ChangesMemory(*call); }) ||
         std::ranges::any_of(FindAll<clang::Expr>(root), [](const clang::Expr* value) {
           return value->getType()->isPointerType() && value->isLValue() && VariableOf(*value) == nullptr;
         });
}

class SumKeeper {
 public:
  explicit SumKeeper(Rewriting& rewriting)
      : rewriting_(rewriting),
        unit_(rewriting.unit),
        body_(*rewriting.kernel.getBody()),
        origins_(rewriting.kernel) {}

  void Run() {
    RequireNoCallers(rewriting_);
    RequireNoPrivatePointers(unit_, body_);
    for (const clang::Stmt* loop : LoopsIn(body_)) {
      if (HidesAccesses(*loop)) continue;
      Walk(*LoopBodyOf(*loop), [&](const clang::Stmt& node) { TryToKeep(*loop, node); });
    }
    if (kept_.empty()) throw Decline("no loop updates an element that could stay in a register");
    rewriting_.result.summary = fmt::format("keep {} in a register", Listed(kept_));
    if (apart_.size() > 1)
      Assume(rewriting_, Listed(std::vector(apart_.begin(), apart_.end())) + " do not overlap");
  }

 private:
  // The parameter whose buffer holds an element. Null if the source does not show it.
  const clang::ParmVarDecl* BufferOf(const clang::Expr& element) const {
    const Origins::Set origins = origins_.OfObject(element);
    return origins.size() == 1 ? llvm::dyn_cast_or_null<clang::ParmVarDecl>(*origins.begin()) : nullptr;
  }

  bool MayPointInto(const clang::Expr& pointer, const clang::ParmVarDecl& buffer) const {
    return std::ranges::any_of(origins_.OfValueIn(pointer), [&](const clang::VarDecl* origin) {
      if (origin == nullptr || origin == &buffer) return true;
      const auto* other = dyn_cast<clang::ParmVarDecl>(origin);
      return other != nullptr && Overlap(rewriting_, buffer, *other);
    });
  }

  // Whether `code` reaches the element's buffer through nothing but these copies of the element.
  bool TouchesOnly(const clang::Stmt& code, const std::vector<const clang::Expr*>& copies,
                   const clang::ParmVarDecl& buffer) const {
    return std::ranges::all_of(PointersIn(code), [&](const clang::DeclRefExpr* use) {
      return !MayPointInto(*use, buffer) ||
             std::ranges::any_of(copies, [&](const auto* copy) { return IsWithin(unit_, *use, *copy); });
    });
  }

  // The statement before the loop that stores to the element, if nothing between could notice its absence.
  const clang::BinaryOperator* StoreBefore(const clang::Stmt& statement, const clang::Expr& element,
                                           const clang::ParmVarDecl& buffer) const {
    const auto* block = dyn_cast<clang::CompoundStmt>(unit_.ParentOf(statement));
    if (block == nullptr) return nullptr;
    for (auto earlier = std::find(block->body_rbegin(), block->body_rend(), &statement) + 1;
         earlier != block->body_rend(); ++earlier) {
      const clang::Stmt& between = **earlier;
      if (llvm::isa<clang::SwitchCase>(between) || !IsInvariant(element, between) || HidesAccesses(between))
        return nullptr;
      const auto* store = dyn_cast<clang::BinaryOperator>(&between);
      if (store != nullptr && store->isAssignmentOp() && IsSame(unit_, *store->getLHS(), element))
        return store;
      if (!TouchesOnly(between, {}, buffer) || !FindAll<clang::BreakStmt>(between).empty() ||
          !FindAll<clang::ContinueStmt>(between).empty()) {
        return nullptr;
      }
    }
    return nullptr;
  }

  // A loop's test for its first pass, if that pass is sure to make the update.
  std::optional<std::string> FirstTest(const clang::Stmt& loop, const clang::Stmt& update) const {
    const std::optional<CountedLoop> counted = AsCounted(loop);
    const clang::Stmt* body = LoopBodyOf(loop);
    const bool is_in_each_pass =
        &update == body || (unit_.ParentOf(update) == body && llvm::isa<clang::CompoundStmt>(body));
    if (!counted || !is_in_each_pass || HasBreak(unit_, loop) || HasContinue(unit_, loop))
      return std::nullopt;
    const bool is_converted = counted->first->IgnoreImpCasts()->getType().getUnqualifiedType() !=
                              counted->first->getType().getUnqualifiedType();
    return fmt::format("{}{} {} {}",
                       is_converted ? '(' + TypeName(counted->first->getType()).value() + ')' : "",
                       Operand(rewriting_, *counted->first), counted->test->getOpcodeStr().str(),
                       Operand(rewriting_, *counted->limit));
  }

  void TryToKeep(const clang::Stmt& loop, const clang::Stmt& update) {
    const clang::Expr* element = WrittenBy(update);
    if (element == nullptr || replaced_.contains(element)) return;
    const clang::QualType type = element->getType();
    if (type.getAddressSpace() != clang::LangAS::opencl_global || type.isVolatileQualified() ||
        !LaneType(type)->isArithmeticType() || LaneType(type)->isHalfType() || HasEffects(*element) ||
        ReadsMemory(*element) || !IsInvariant(*element, loop)) {
      return;
    }
    const clang::ParmVarDecl* buffer = BufferOf(*element);
    std::vector<const clang::Expr*> copies = FindAll<clang::Expr>(loop);
    std::erase_if(copies, [&](const clang::Expr* value) {
      return value != value->IgnoreParenImpCasts() || !IsSame(unit_, *value, *element) ||
             !IsWithin(unit_, *value, *LoopBodyOf(loop));
    });
    const auto is_addressed = [&](const clang::Expr* copy) {
      const auto* unary = dyn_cast<clang::UnaryOperator>(UserOf(unit_, *copy));
      return unary != nullptr && unary->getOpcode() == clang::UO_AddrOf;
    };
    if (buffer == nullptr || !TouchesOnly(loop, copies, *buffer) || std::ranges::any_of(copies, is_addressed))
      return;

    const clang::Stmt& statement = WithHints(unit_, loop);
    const clang::BinaryOperator* store = StoreBefore(statement, *element, *buffer);
    const std::optional<std::string> test = FirstTest(loop, update);
    if (store == nullptr && !test) return;
    const std::string name = Name(buffer->getNameAsString() + "_sum");
    for (const clang::Expr* copy : copies) rewriting_.editor.Replace(*copy, name);
    replaced_.insert(copies.begin(), copies.end());
    if (store != nullptr) {
      StartAtStore(statement, *element, name, *store);
    } else {
      StartAtLoop(statement, *element, name, *test);
    }
    Note(update, *element);
  }

  void StartAtStore(const clang::Stmt& loop, const clang::Expr& element, const std::string& name,
                    const clang::BinaryOperator& store) {
    const std::string text = unit_.TextOf(element);
    std::string start = Declaration(element.getType(), name);
    if (store.isCompoundAssignmentOp()) {
      start += fmt::format(" = {};\n{}{}", text, unit_.IndentationAt(unit_.SpanOf(store)), name);
    }
    rewriting_.editor.Replace(*store.getLHS(), start);
    Surround(rewriting_, loop, {}, {fmt::format("{} = {};", text, name)});
  }

  // A loop without a pass touches nothing, and the element may then not exist.
  void StartAtLoop(const clang::Stmt& loop, const clang::Expr& element, const std::string& name,
                   const std::string& test) {
    const std::string text = unit_.TextOf(element);
    const std::string runs = Name("loop_runs");
    Surround(rewriting_, loop,
             {fmt::format("const bool {} = {};", runs, test),
              fmt::format("{} = {} ? {} : 0;", Declaration(element.getType(), name), runs, text)},
             {fmt::format("if ({}) {} = {};", runs, text, name)});
  }

  void Note(const clang::Stmt& update, const clang::Expr& element) {
    if (!rewriting_.result.line) rewriting_.result.line = unit_.LineOf(update);
    kept_.push_back(unit_.TextOf(element));
    const clang::ParmVarDecl& buffer = *BufferOf(element);
    for (const clang::ParmVarDecl* other : BufferParameters(rewriting_.kernel)) {
      if (!Overlap(rewriting_, buffer, *other)) apart_.insert(other->getNameAsString());
    }
  }

  std::string Name(const std::string& wanted) {
    std::string name = unit_.FreshName(wanted);
    for (int number = 2; !names_.insert(name).second; ++number)
      name = unit_.FreshName(wanted + std::to_string(number));
    return name;
  }

  Rewriting& rewriting_;
  const Unit& unit_;
  const clang::Stmt& body_;
  Origins origins_;
  std::set<const clang::Expr*> replaced_;
  std::set<std::string> names_;
  std::set<std::string> apart_;
  std::vector<std::string> kept_;
};

const Registration kSumsInRegisters("sums_in_registers",
                                    [](Rewriting& rewriting) { SumKeeper(rewriting).Run(); });

}  // namespace
}  // namespace clgauge::source

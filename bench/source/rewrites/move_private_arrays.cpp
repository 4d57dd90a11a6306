// Registers cannot be indexed, so a GPU puts a private array with a computed index in its slowest memory.
// This gives each work-item a column of a local array, where neighbours use different banks.
#include <algorithm>
#include <bit>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/loops.h"
#include "source/rewrites/wording.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

constexpr std::size_t kUsualGroup = 64;

struct PrivateArray {
  const clang::VarDecl* variable = nullptr;
  std::vector<const clang::ArraySubscriptExpr*> elements;
};

// Whether the indices are constants once the loops of constant length are unrolled.
bool HasKnownIndex(const Unit& unit, const clang::ArraySubscriptExpr& element) {
  return std::ranges::all_of(FindAll<clang::DeclRefExpr>(element), [&](const clang::DeclRefExpr* use) {
    if (use->getBeginLoc() == element.getBeginLoc() || unit.ConstantOf(*use)) return true;
    for (const clang::Stmt* loop = LoopAround(unit, *use); loop != nullptr; loop = LoopAround(unit, *loop)) {
      if (ConstantRangeOf(unit, *loop) && AsCounted(*loop)->counter == use->getDecl()) return true;
    }
    return false;
  });
}

bool CanMove(const Rewriting& rewriting, const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType();
  if (!type->isConstantArrayType() || type.getAddressSpace() != clang::LangAS::opencl_private) return false;
  const clang::QualType element(type->getBaseElementTypeUnsafe(), 0);
  const bool has_rows = type->getAsArrayTypeUnsafe()->getElementType()->isArrayType();
  // At the kernel's top it would hide whatever else has its name.
  const auto is_namesake = [&](const clang::ValueDecl* other) {
    return other != &variable && other->getDeclName() == variable.getDeclName();
  };
  const clang::Stmt& body = *rewriting.kernel.getBody();
  return LaneType(element)->isArithmeticType() &&
         (!variable.hasInit() || (!has_rows && llvm::isa<clang::InitListExpr>(variable.getInit()))) &&
         std::ranges::none_of(DeclaredIn(body), is_namesake) &&
         std::ranges::none_of(FindAll<clang::DeclRefExpr>(body),
                              [&](const auto* use) { return is_namesake(use->getDecl()); }) &&
         std::ranges::none_of(rewriting.kernel.parameters(), is_namesake);
}

// The size of the groups: as they are if the kernel depends on that, and else small enough.
std::size_t FitGroups(Rewriting& rewriting, std::size_t bytes_each) {
  const std::size_t local_bytes = rewriting.unit.device().local_memory_bytes;
  const std::size_t most = (local_bytes - std::min(local_bytes, LocalBytesOf(rewriting))) / bytes_each;
  if (most == 0) throw Decline("its private arrays do not fit in local memory");
  contract::Terms& terms = rewriting.result.terms;
  const Launch& seen = rewriting.request.launches.at(0);
  if (GroupDependenceOf(rewriting.kernel) && !seen.local.empty() && Volume(seen.local) <= most) {
    RequireSameLocalSize(rewriting);
    return Volume(seen.local);
  }
  RequireNoGroupDependence(rewriting.kernel);
  std::size_t group = std::bit_floor(std::min(most, kUsualGroup));
  while (seen.global[0] % group != 0) group /= 2;
  terms.Require(contract::Equals{contract::Dimensions(), static_cast<std::int64_t>(seen.global.size())});
  terms.Require(contract::Divides{static_cast<std::int64_t>(group), contract::GlobalSize(0)});
  for (std::size_t d = 0; d < seen.global.size(); ++d) {
    terms.rule.global.push_back(contract::GlobalSize(d));
    terms.rule.local.emplace_back(d == 0 ? group : 1);
    terms.rule.offset.push_back(contract::GlobalOffset(d));
  }
  return group;
}

Lines Initialisation(const Unit& unit, const clang::VarDecl& array, const std::string& column) {
  const auto* list = llvm::dyn_cast_or_null<clang::InitListExpr>(array.getInit());
  if (list == nullptr) return {};
  const std::string name = array.getNameAsString();
  const auto length =
      llvm::cast<clang::ConstantArrayType>(array.getType()->getAsArrayTypeUnsafe())->getSize();
  Lines lines{fmt::format("for (int {0} = 0; {0} < {1}; {0}++) {2}[{0}][{3}] = 0;", unit.FreshName("element"),
                          length.getZExtValue(), name, column)};
  for (unsigned index = 0; index < list->getNumInits(); ++index) {
    const clang::Expr& value = *list->getInit(index);
    if (llvm::isa<clang::ImplicitValueInitExpr>(value) || unit.ConstantOf(*value.IgnoreImpCasts()) == 0)
      continue;
    lines.push_back(fmt::format("{}[{}][{}] = {};", name, index, column, unit.TextOf(value)));
  }
  return lines;
}

void MovePrivateArrays(Rewriting& rewriting) {
  RequireNoCallers(rewriting);
  const Unit& unit = rewriting.unit;
  const clang::Stmt& body = *rewriting.kernel.getBody();
  std::vector<PrivateArray> arrays;
  std::vector<const clang::Stmt*> computed;
  std::size_t bytes = 0;
  for (const clang::VarDecl* variable : DeclaredIn(body)) {
    const auto elements = CanMove(rewriting, *variable) ? ElementsOf(unit, *variable, body) : std::nullopt;
    if (!elements) continue;
    const std::size_t before = computed.size();
    std::ranges::copy_if(*elements, std::back_inserter(computed),
                         [&](const auto* element) { return !HasKnownIndex(unit, *element); });
    if (computed.size() == before) continue;
    arrays.push_back({variable, *elements});
    bytes += unit.BytesOf(variable->getType());
  }
  if (arrays.empty()) throw Decline("it has no private array with a computed index that could move");

  const std::size_t group = FitGroups(rewriting, bytes);
  const std::string column = unit.FreshName("column");
  Lines top;
  std::vector<std::string> names;
  for (const auto& [variable, elements] : arrays) {
    names.push_back(variable->getNameAsString());
    top.push_back(fmt::format("local {}[{}];", Declaration(variable->getType(), names.back()), group));
    for (const auto* element : elements) rewriting.editor.Wrap(*element, "", '[' + column + ']');
  }
  for (const clang::DeclStmt* statement : FindAll<clang::DeclStmt>(body)) {
    const auto moves = [&](const clang::Decl* one) {
      return std::ranges::count(arrays, one, &PrivateArray::variable) > 0;
    };
    if (std::none_of(statement->decl_begin(), statement->decl_end(), moves)) continue;
    Lines lines;
    for (const clang::VarDecl* variable : DeclaredIn(*statement)) {
      if (moves(variable)) {
        std::ranges::copy(Initialisation(unit, *variable, column), std::back_inserter(lines));
      } else {
        lines.push_back(Declaration(variable->getType(), variable->getNameAsString()) +
                        (variable->hasInit() ? " = " + unit.TextOf(*variable->getInit()) : "") + ';');
      }
    }
    ReplaceStatement(rewriting, *statement, lines);
  }
  top.push_back(fmt::format("const int {} = {};", column, LocalIdText(rewriting)));
  InsertAtTop(rewriting, top);
  rewriting.result.summary = fmt::format("move {} to local memory", Listed(names));
  rewriting.result.line = InnermostLine(unit, computed);
}

const Registration kMovePrivateArrays("move_private_arrays", MovePrivateArrays);

}  // namespace
}  // namespace clgauge::source

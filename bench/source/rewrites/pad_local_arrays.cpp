// Local memory has 32 banks, so a column of an array with rows of even length lies in few of them. One more
// element in each row spreads it over all.
#include <algorithm>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <clang/AST/TypeLoc.h>

#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/loops.h"
#include "source/rewrites/wording.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

constexpr std::int64_t kBanks = 32;

using Elements = std::vector<const clang::ArraySubscriptExpr*>;

// The lengths in an array's declaration, the outermost first. None if a typedef holds any.
std::vector<const clang::Expr*> LengthsOf(const clang::VarDecl& array) {
  std::vector<const clang::Expr*> lengths;
  clang::TypeLoc type = array.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
  while (const auto row = type.getAs<clang::ConstantArrayTypeLoc>()) {
    lengths.push_back(row.getSizeExpr());
    type = row.getElementLoc().getUnqualifiedLoc();
  }
  return type.getType()->isArrayType() ? std::vector<const clang::Expr*>() : lengths;
}

bool PadRows(Rewriting& rewriting, const clang::VarDecl& array) {
  const std::vector<const clang::Expr*> lengths = LengthsOf(array);
  if (lengths.size() < 2 || rewriting.unit.ConstantOf(*lengths.back()).value_or(1) % 2 != 0) return false;
  const bool is_primary = IsPrimary(*lengths.back());
  rewriting.editor.Wrap(*lengths.back(), is_primary ? "" : "(", is_primary ? " + 1" : ") + 1");
  RequireSameLocalSize(rewriting);  // in a larger group, an index may run on into the next row
  return true;
}

// An array of one dimension shows no rows, so it gets a gap after every 32 elements.
bool PadFlat(Rewriting& rewriting, const clang::VarDecl& array, const Elements& elements,
             const std::string& macro) {
  const auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(&array);
  if (parameter == nullptr ? LengthsOf(array).size() != 1 : array.getType()->getPointeeType()->isArrayType())
    return false;
  if (std::ranges::any_of(elements, [](const auto* element) { return HasEffects(*element->getIdx()); }))
    return false;
  for (const clang::ArraySubscriptExpr* element : elements)
    rewriting.editor.Wrap(*element->getIdx(), macro + '(', ")");
  if (parameter == nullptr) {
    rewriting.editor.Wrap(*LengthsOf(array).front(), macro + '(', ")");
    return true;
  }
  RequireNoCallers(rewriting);
  const auto element_bytes =
      static_cast<std::int64_t>(rewriting.unit.BytesOf(array.getType()->getPointeeType()));
  const std::size_t index = parameter->getFunctionScopeIndex();
  const contract::Expression bytes = contract::BytesOf(index);
  rewriting.result.terms.rule.arguments.push_back(
      {index, array.getNameAsString(), contract::ArgumentRule::Type::kLocalMemory,
       bytes + FloorDiv(bytes, element_bytes * kBanks) * element_bytes});
  return true;
}

void PadLocalArrays(Rewriting& rewriting) {
  const clang::Stmt& body = *rewriting.kernel.getBody();
  const bool is_flat = rewriting.Number("flat") != 0;
  const std::string macro = rewriting.unit.FreshName("PADDED");
  std::vector<const clang::VarDecl*> arrays = DeclaredIn(body);
  std::erase_if(arrays, [](const clang::VarDecl* variable) { return !IsLocal(variable->getType()); });
  for (const clang::ParmVarDecl* parameter : rewriting.kernel.parameters()) {
    const clang::QualType type = parameter->getType();
    if (is_flat && type->isPointerType() && IsLocal(type->getPointeeType())) arrays.push_back(parameter);
  }
  std::vector<std::string> names;
  std::vector<const clang::Stmt*> accesses;
  for (const clang::VarDecl* array : arrays) {
    const std::optional<Elements> elements = ElementsOf(rewriting.unit, *array, body);
    if (!elements || elements->empty()) continue;
    if (!(is_flat ? PadFlat(rewriting, *array, *elements, macro) : PadRows(rewriting, *array))) continue;
    names.push_back(array->getNameAsString());
    accesses.insert(accesses.end(), elements->begin(), elements->end());
  }
  if (names.empty()) throw Decline("it has no local array that could be padded");
  if (is_flat) InsertAtTop(rewriting, {fmt::format("#define {}(i) ((i) + (i) / {})", macro, kBanks), ""});
  rewriting.result.summary =
      is_flat ? fmt::format("leave a gap after every {} elements of {}", kBanks, Listed(names))
              : fmt::format("pad the rows of {} by one element", Listed(names));
  rewriting.result.line = InnermostLine(rewriting.unit, accesses);
}

const Registration kPadLocalArrays("pad_local_arrays", PadLocalArrays);

}  // namespace
}  // namespace clgauge::source

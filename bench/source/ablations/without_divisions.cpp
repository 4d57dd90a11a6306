// Divides integers in floats. Quotients below half a million are exact, since they may decide which
// work-items do any work. A larger one comes out a little small, and its remainder stays below the divisor.
#include <set>
#include <string>

#include <fmt/ranges.h>

#include "source/ablations/parts.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

constexpr std::string_view kRoughDivision = R"(
{0} clgauge_quotient_{0}({0} a, {0} b) {{
  const {0} small = ({0})((float)a * (0.999999f * native_recip((float)b)));
  return abs(a - small * b) < abs(b) ? small : small + ((a < 0) == (b < 0) ? 1 : -1);
}}
{0} clgauge_remainder_{0}({0} a, {0} b) {{
  const {0} rest = a - clgauge_quotient_{0}(a, b) * b;
  return abs(rest) < abs(b) ? rest : rest & (b - 1);
}}
)";

void DropDivisions(Rewriting& rewriting, const WithoutDivisions& /*parameters*/) {
  const Unit& unit = rewriting.unit;
  std::set<std::string> helpers;
  for (const auto* binary : FindAllReachable<clang::BinaryOperator>(rewriting.kernel)) {
    const clang::BinaryOperatorKind kind = binary->getOpcode();
    const bool divides = kind == clang::BO_Div || kind == clang::BO_DivAssign;
    const bool assigns = binary->isCompoundAssignmentOp();
    if (!divides && kind != clang::BO_Rem && kind != clang::BO_RemAssign) continue;
    if (!binary->getType()->isIntegerType() || !binary->getRHS()->getType()->isIntegerType() ||
        unit.IsConstant(*binary->getRHS()) || (assigns && VariableOf(*binary->getLHS()) == nullptr))
      continue;
    RequireCountedLoops(unit, *binary);
    const std::string type = TypeName(binary->getType().getCanonicalType()).value();
    helpers.insert(fmt::format(kRoughDivision, type));
    const std::string call = fmt::format("clgauge_{}_{}(", divides ? "quotient" : "remainder", type);
    rewriting.editor.Wrap(*binary, assigns ? unit.TextOf(*binary->getLHS()) + " = " + call : call, ")");
    rewriting.editor.Replace(unit.SpanOf(binary->getOperatorLoc()), ",");
  }
  if (helpers.empty()) throw Decline("it divides no integer by a variable");
  Define(rewriting, fmt::format("{}", fmt::join(helpers, "")));
}

const Registration kWithoutDivisions(DropDivisions);

}  // namespace
}  // namespace clgauge::source

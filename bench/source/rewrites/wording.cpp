#include "source/rewrites/wording.h"

#include <algorithm>
#include <optional>

#include "source/frontend/accesses.h"
#include "source/frontend/syntax.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

// Text that is written for these is wrong for a launch of more.
std::size_t DimensionsOf(Rewriting& rewriting) {
  std::size_t dimensions = 1;
  for (const Launch& launch : rewriting.request.launches)
    dimensions = std::max(dimensions, launch.global.size());
  rewriting.result.terms.Require(
      contract::AtMost{contract::Dimensions(), static_cast<std::int64_t>(dimensions)});
  return dimensions;
}

}  // namespace

std::string IndentOf(const Rewriting& rewriting) {
  const auto& body = *llvm::cast<clang::CompoundStmt>(rewriting.kernel.getBody());
  const Span block = rewriting.unit.SpanOf(body);
  const std::string text = rewriting.unit.TextOf(block);
  for (const std::string& line : Split(text, '\n')) {
    const std::size_t start = line.find_first_not_of(" \t\r");
    if (start > 0 && start != std::string::npos) return line.substr(0, start);
  }
  return "  ";
}

std::string Indented(const Lines& lines, const std::string& indentation) {
  return Join(lines, '\n' + indentation);
}

void InsertAtTop(Rewriting& rewriting, const Lines& lines) {
  const std::string indent = IndentOf(rewriting);
  rewriting.editor.InsertAfter(rewriting.unit.SpanOf(rewriting.kernel.getBody()->getBeginLoc()),
                               '\n' + indent + Indented(lines, indent));
}

void ReplaceStatement(Rewriting& rewriting, const clang::Stmt& statement, const Lines& lines) {
  Span span = rewriting.unit.StatementSpan(statement);
  const std::string indentation = rewriting.unit.IndentationAt(span);
  const std::string& text = rewriting.unit.program().texts.at(span.file);
  const std::size_t line_end = text.find_first_not_of(" \t\r", span.end);
  const std::size_t line_start = span.begin - indentation.size();
  if (lines.empty() && text[line_end] == '\n' && text[line_start - 1] == '\n') {
    span.begin = line_start;
    span.end = line_end + 1;
  }
  rewriting.editor.Replace(span, Indented(lines, indentation));
}

void Surround(Rewriting& rewriting, const clang::Stmt& statement, const Lines& before, const Lines& after) {
  const Span span = rewriting.unit.StatementSpan(statement);
  const std::string indentation = rewriting.unit.IndentationAt(span);
  const std::string new_line = '\n' + indentation;
  if (!llvm::isa<clang::CompoundStmt>(rewriting.unit.ParentOf(statement))) {
    rewriting.editor.Wrap(span, '{' + new_line, new_line + '}');
  }
  rewriting.editor.Wrap(span, before.empty() ? "" : Indented(before, indentation) + new_line,
                        after.empty() ? "" : new_line + Indented(after, indentation));
}

bool IsPrimary(const clang::Expr& expression) {
  return llvm::isa<clang::DeclRefExpr, clang::IntegerLiteral, clang::FloatingLiteral, clang::ParenExpr,
                   clang::CallExpr, clang::ArraySubscriptExpr, clang::MemberExpr,
                   clang::ExtVectorElementExpr>(expression.IgnoreImpCasts());
}

std::string Operand(const Rewriting& rewriting, const clang::Expr& expression) {
  const std::string text = rewriting.editor.TextOf(rewriting.unit.SpanOf(expression));
  return IsPrimary(expression) ? text : '(' + text + ')';
}

std::string Declaration(clang::QualType type, const std::string& name) {
  if (const auto* array = llvm::dyn_cast_or_null<clang::ConstantArrayType>(type->getAsArrayTypeUnsafe())) {
    return Declaration(array->getElementType(), fmt::format("{}[{}]", name, array->getSize().getZExtValue()));
  }
  const clang::QualType named = type->isPointerType() ? type->getPointeeType() : type;
  const std::optional<std::string> type_name = TypeName(named);
  if (!type_name) throw Decline("the type of {} has no name", name);
  const std::string value = (named.isVolatileQualified() ? "volatile " : "") + *type_name;
  if (!type->isPointerType()) return value + ' ' + name;
  const Space space = SpaceOf(named);
  return fmt::format("{}{}{}* {}", space == Space::kPrivate ? "" : KeywordOf(space) + std::string(" "),
                     named.isConstQualified() ? "const " : "", value, name);
}

std::string LocalIdText(Rewriting& rewriting) {
  const std::size_t dimensions = DimensionsOf(rewriting);
  if (dimensions == 1) return "get_local_id(0)";
  return fmt::format(
      "{} * get_local_size(0) + get_local_id(0)",
      dimensions == 2 ? "get_local_id(1)" : "(get_local_id(2) * get_local_size(1) + get_local_id(1))");
}

std::string LocalSizeText(Rewriting& rewriting) {
  std::string text = "get_local_size(0)";
  for (std::size_t d = 1; d < DimensionsOf(rewriting); ++d) text += fmt::format(" * get_local_size({})", d);
  return text;
}

void Assume(Rewriting& /*rewriting*/, const std::string& /*assumption*/) {}  // ConfineToLaunch() covers it

void AssumeTruth(Rewriting& rewriting, const clang::Expr& condition, bool truth) {
  Assume(rewriting,
         fmt::format("`{}` holds for {} work-item", rewriting.unit.ExpandedText(condition.getSourceRange()),
                     truth ? "every" : "no"));
}

}  // namespace clgauge::source

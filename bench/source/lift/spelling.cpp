#include "source/lift/spelling.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "source/frontend/syntax.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

using nest::Type;

Space SpaceOf(clang::QualType type) {
  static const std::map<clang::LangAS, Space> spaces{{clang::LangAS::Default, Space::kPrivate},
                                                     {clang::LangAS::opencl_private, Space::kPrivate},
                                                     {clang::LangAS::opencl_global, Space::kGlobal},
                                                     {clang::LangAS::opencl_constant, Space::kConstant},
                                                     {clang::LangAS::opencl_local, Space::kLocal}};
  if (!spaces.contains(type.getAddressSpace())) throw Decline("it has a generic pointer");
  return spaces.at(type.getAddressSpace());
}

// A function's own union of numbers, which only carries bits from one type to another, is written out for
// each of its variables.
std::optional<std::string> WrittenOut(const Unit& unit, const clang::RecordDecl& record) {
  if (!record.isUnion() || record.hasNameForLinkage() || record.hasAttrs()) return std::nullopt;
  std::string text = "union { ";
  for (const clang::FieldDecl* field : record.fields()) {
    if (!field->getType()->isArithmeticType() || field->isBitField()) return std::nullopt;
    text += nest::Declaration(LiftType(unit, field->getType()), field->getNameAsString()) + "; ";
  }
  return text + '}';
}

Type RecordType(const Unit& unit, clang::QualType type, const clang::RecordDecl& record) {
  const std::optional<std::string> name =
      record.getParentFunctionOrMethod() == nullptr ? TypeName(type) : WrittenOut(unit, record);
  if (!name) throw Decline("it has a struct of its own");
  Type lifted{
      .kind = Type::Kind::kRecord, .bytes = static_cast<std::int64_t>(unit.BytesOf(type)), .name = *name};
  std::vector<nest::Field> fields;
  for (const clang::FieldDecl* field : record.fields()) {
    // A pointer may lead back to the record.
    if (record.isUnion() || field->getType()->isPointerType()) return lifted;
    fields.push_back({field->getNameAsString(), LiftType(unit, field->getType()),
                      static_cast<std::int64_t>(unit.context().getFieldOffset(field) / 8)});
  }
  lifted.fields = std::make_shared<std::vector<nest::Field>>(std::move(fields));
  return lifted;
}

Type UnqualifiedType(const Unit& unit, clang::QualType type) {
  if (type->isVoidType()) return nest::kVoid;
  if (type->isBooleanType()) return nest::kBool;
  if (type->isPointerType()) return nest::PointerTo(LiftType(unit, type->getPointeeType()));
  if (const clang::RecordDecl* record = type->getAsRecordDecl()) return RecordType(unit, type, *record);
  const clang::QualType lane = LaneType(type);
  if (!lane->isIntegerType() && !lane->isRealFloatingType()) {
    throw Decline("it has a value of type {}", type.getAsString());
  }
  const Type::Kind whole =
      lane->isSignedIntegerOrEnumerationType() ? Type::Kind::kSigned : Type::Kind::kUnsigned;
  return {.kind = lane->isRealFloatingType() ? Type::Kind::kFloat : whole,
          .bytes = static_cast<std::int64_t>(unit.BytesOf(lane)),
          .count = static_cast<std::int64_t>(LanesOf(type)),
          .name = type.getUnqualifiedType().getAsString().ends_with("size_t") ? "size_t" : ""};
}

bool IsIdentifier(std::string_view text) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
         std::ranges::all_of(text, is_letter);
}

// What lies between a token and the next, where both are in the text and no directive is.
std::string GapAfter(const Unit& unit, std::size_t token) {
  const clang::SourceManager& sources = unit.context().getSourceManager();
  if (token + 1 >= unit.tokens().size()) return "";
  const clang::SourceLocation last = sources.getExpansionRange(unit.tokens()[token].location).getEnd();
  const auto [file, begin] = sources.getDecomposedLoc(last);
  const auto [other, end] = sources.getDecomposedExpansionLoc(unit.tokens()[token + 1].location);
  const unsigned from = begin + clang::Lexer::MeasureTokenLength(last, sources, unit.context().getLangOpts());
  const llvm::StringRef gap = file == other && from < end ? sources.getBufferData(file).slice(from, end) : "";
  return gap.contains('#') || !gap.contains('/') ? "" : gap.str();
}

void AddWords(std::string_view line, std::vector<std::string>& lines) {
  // At the end of a line, a backslash or its trigraph would take the next one into the comment.
  const llvm::StringRef words = llvm::StringRef(line).trim("/*=-\\ \t\r");
  if (!words.empty()) lines.push_back(OneLine(words.str()));
}

}  // namespace

Type LiftType(const Unit& unit, clang::QualType type) {
  if (const clang::ConstantArrayType* array = unit.context().getAsConstantArrayType(type)) {
    return nest::ArrayOf(LiftType(unit, array->getElementType()), array->getSize().getSExtValue());
  }
  if (type->isSamplerT())
    return {.kind = Type::Kind::kOpaque, .name = "sampler_t", .is_const = type.isConstQualified()};
  if (type->isImageType()) {
    return {.kind = Type::Kind::kOpaque,
            .name = type.getCanonicalType().getUnqualifiedType().getAsString(),
            .space = Space::kImage};
  }
  Type lifted = UnqualifiedType(unit, type);
  lifted.space = SpaceOf(type);
  lifted.is_const = type.isConstQualified();
  lifted.is_volatile = type.isVolatileQualified();
  lifted.is_restrict = type.isRestrictQualified();
  return lifted;
}

std::optional<std::string> MacroOf(const Unit& unit, const clang::Expr& constant, bool takes_users) {
  const clang::SourceManager& sources = unit.context().getSourceManager();
  const clang::LangOptions& language = unit.context().getLangOpts();
  if (!constant.getBeginLoc().isMacroID() || llvm::isa<clang::ImplicitCastExpr>(constant))
    return std::nullopt;
  if (sources.isInSystemMacro(constant.getBeginLoc())) {
    const std::string text = unit.ExpandedText(constant.getSourceRange());
    return IsIdentifier(Trim(text)) ? std::optional(Trim(text)) : std::nullopt;
  }
  clang::SourceLocation first;
  clang::SourceLocation last;
  // Any other text may mean something else beside another operator.
  if (!takes_users || !llvm::isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::ParenExpr>(constant) ||
      !clang::Lexer::isAtStartOfMacroExpansion(constant.getBeginLoc(), sources, language, &first) ||
      !clang::Lexer::isAtEndOfMacroExpansion(constant.getEndLoc(), sources, language, &last) ||
      first != last || !unit.IsConstant(constant)) {
    return std::nullopt;
  }
  const std::string name =
      clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(first), sources, language).str();
  return IsIdentifier(name) ? std::optional(name) : std::nullopt;
}

std::string CommentOf(const Unit& unit, const clang::Stmt& statement) {
  if (statement.getBeginLoc().isMacroID() || statement.getEndLoc().isMacroID()) return "";
  std::vector<std::string> lines;
  const std::vector<std::string> above =
      Split(GapAfter(unit, unit.TokenAt(statement.getBeginLoc()) - 1), '\n');
  for (std::size_t line = 1; line < above.size(); ++line) AddWords(above[line], lines);
  if (llvm::isa<clang::Expr, clang::DeclStmt>(statement)) {
    const std::string beside =
        GapAfter(unit, unit.TokenAt(statement.getEndLoc()) + (llvm::isa<clang::Expr>(statement) ? 1 : 0));
    AddWords(beside.substr(0, beside.find('\n')), lines);
  }
  return Join(lines, "\n");
}

std::string DirectivesIn(const Unit& unit, const clang::FunctionDecl& function) {
  std::string directives;
  bool defines = false;
  bool continues = false;
  for (const std::string& line : Split(unit.TextOf(*function.getBody()), '\n')) {
    const std::string text = Trim(line);
    const std::string word = text.starts_with('#') ? Trim(text.substr(1)) : "";
    if (word.starts_with("include")) throw Decline("it includes a file in its body");
    if (!continues && (word.empty() || word.starts_with("pragma"))) continue;
    defines = defines || word.starts_with("define") || word.starts_with("undef");
    continues = text.ends_with('\\');
    directives += text + '\n';
  }
  return defines ? directives : "";
}

std::set<std::string> ReservedNames(const Unit& unit) {
  std::set<std::string> names;
  for (const auto& entry : unit.context().Idents) {
    const clang::IdentifierInfo& word = *entry.getValue();
    if (word.hadMacroDefinition() || word.isKeyword(unit.context().getLangOpts()))
      names.insert(word.getName().str());
  }
  for (const clang::Decl* declaration : unit.context().getTranslationUnitDecl()->decls()) {
    const auto* named = llvm::dyn_cast<clang::NamedDecl>(declaration);
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    // Nothing that is printed calls a kernel, and the printer knows the built-in functions that it calls.
    if (named == nullptr || (function != nullptr && (IsKernel(*function) || function->isImplicit())))
      continue;
    names.insert(named->getNameAsString());
    if (const auto* list = llvm::dyn_cast<clang::EnumDecl>(declaration)) {
      for (const clang::EnumConstantDecl* constant : list->enumerators())
        names.insert(constant->getNameAsString());
    }
  }
  return names;
}

}  // namespace clgauge::source

#include "source/frontend/unit.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "source/frontend/syntax.h"

namespace clgauge::source {

namespace fs = std::filesystem;

std::string PathOf(const std::string& name) {
  constexpr int kDepth = 64;  // room for names that start with "../"
  fs::path folder = "/";
  for (int level = 0; level < kDepth; ++level) folder /= std::to_string(level);
  return (folder / name).lexically_normal();
}

Unit::Unit(clang::ASTContext& context, const Program& program, const Device& device,
           std::vector<Token> tokens)
    : context_(&context), program_(&program), device_(&device), tokens_(std::move(tokens)) {
  for (std::size_t index = 0; index < tokens_.size(); ++index) {
    token_indices_.emplace(tokens_[index].location.getRawEncoding(), index);
  }
  for (const auto& [name, text] : program.texts) names_[PathOf(name)] = name;
  for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr || function->isImplicit()) continue;
    if (context.getSourceManager().isInSystemHeader(function->getLocation())) continue;
    functions_.push_back(function);
    if (!function->doesThisDeclarationHaveABody()) continue;
    Walk(*function->getBody(), [&](const clang::Stmt& parent) {
      for (const clang::Stmt* child : parent.children()) parents_[child] = &parent;
    });
  }
}

std::vector<const clang::FunctionDecl*> Unit::Kernels() const {
  std::vector<const clang::FunctionDecl*> kernels = functions_;
  std::erase_if(kernels,
                [](const auto* one) { return !IsKernel(*one) || !one->doesThisDeclarationHaveABody(); });
  return kernels;
}

const clang::FunctionDecl& Unit::Kernel(const std::string& name) const {
  // PoCL puts _cl_ before a name that a built-in function has too.
  for (const clang::FunctionDecl* kernel : Kernels()) {
    if (kernel->getName() == name || "_cl_" + kernel->getNameAsString() == name) return *kernel;
  }
  throw Decline("the source has no kernel '{}'", name);
}

const clang::Stmt* Unit::ParentOf(const clang::Stmt& node) const {
  const auto found = parents_.find(&node);
  return found == parents_.end() ? nullptr : found->second;
}

std::string Unit::NameOf(const std::string& path) const {
  const auto found = names_.find(fs::path(path).lexically_normal());
  return found == names_.end() ? path : found->second;
}

Line Unit::LineOf(clang::SourceLocation location) const {
  const clang::SourceManager& sources = context_->getSourceManager();
  const clang::PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(location));
  return place.isValid() ? Line{NameOf(place.getFilename()), place.getLine()} : Line{};
}

Span Unit::SpanOf(clang::SourceRange range) const {
  const clang::SourceManager& sources = context_->getSourceManager();
  const clang::CharSourceRange bytes = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(range), sources, context_->getLangOpts());
  const Line line = LineOf(range.getBegin());
  if (bytes.isInvalid()) throw Decline("{}:{}: the code to change is inside a macro", line.file, line.number);
  Span span{.file = NameOf(sources.getFilename(bytes.getBegin()).str()),
            .begin = sources.getFileOffset(bytes.getBegin()),
            .end = sources.getFileOffset(bytes.getEnd())};
  if (!program_->texts.contains(span.file)) {
    throw Decline("{}:{}: the code to change is in none of the program's files", line.file, line.number);
  }
  if (sources.isMacroArgExpansion(range.getBegin())) {
    const auto is_same = [&](const Token& token) {
      return sources.getSpellingLoc(token.location) == sources.getSpellingLoc(range.getBegin()) &&
             sources.getFileLoc(token.location) == sources.getFileLoc(range.getBegin());
    };
    span.expansions = static_cast<std::size_t>(std::ranges::count_if(tokens_, is_same));
  }
  return span;
}

Span Unit::StatementSpan(const clang::Stmt& statement) const {
  std::size_t last = TokenAt(statement.getEndLoc());
  const bool is_open = tokens_[last].text != ";" && !llvm::isa<clang::CompoundStmt>(statement);
  if (is_open && last + 1 < tokens_.size() && tokens_[last + 1].text == ";") ++last;
  return SpanOf({statement.getBeginLoc(), tokens_[last].location});
}

std::string Unit::TextOf(const Span& span) const {
  return program_->texts.at(span.file).substr(span.begin, span.end - span.begin);
}

std::string Unit::IndentationAt(const Span& span) const {
  const std::string& text = program_->texts.at(span.file);
  const std::size_t start = text.rfind('\n', span.begin) + 1;
  return text.substr(start, text.find_first_not_of(" \t", start) - start);
}

std::string Unit::ExpandedText(clang::SourceRange range) const {
  std::string text;
  for (std::size_t index = TokenAt(range.getBegin()); index <= TokenAt(range.getEnd()); ++index) {
    const Token& token = tokens_[index];
    if (token.kind == Token::Kind::kCode)
      text += (token.follows_space && !text.empty() ? " " : "") + token.text;
  }
  return text;
}

std::size_t Unit::TokenAt(clang::SourceLocation location) const {
  const auto found = token_indices_.find(location.getRawEncoding());
  if (found != token_indices_.end()) return found->second;
  const Line line = LineOf(location);
  throw Decline("{}:{}: this code is not in the program's text", line.file, line.number);
}

std::string Unit::FreshName(const std::string& wanted) const {
  std::string name = wanted;
  for (int number = 2; context_->Idents.find(name) != context_->Idents.end(); ++number) {
    name = wanted + std::to_string(number);
  }
  return name;
}

std::size_t Unit::BytesOf(clang::QualType type) const {
  if (type->isIncompleteType()) return 0;
  return static_cast<std::size_t>(context_->getTypeSizeInChars(type).getQuantity());
}

std::optional<std::int64_t> Unit::ConstantOf(const clang::Expr& expression) const {
  clang::Expr::EvalResult result;
  if (!expression.EvaluateAsInt(result, *context_)) return std::nullopt;
  return result.Val.getInt().getExtValue();
}

bool Unit::IsConstant(const clang::Expr& expression) const { return expression.isEvaluatable(*context_); }

}  // namespace clgauge::source

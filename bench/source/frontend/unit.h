#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

#include "model/device.h"
#include "model/program.h"
#include "source/decline.h"
#include "source/facts.h"

namespace clgauge::source {

// As the parser saw it, after the preprocessor. A pragma is one token, with its whole line as its text.
struct Token {
  enum class Kind { kCode, kPragma, kUnrollPragma };

  clang::SourceLocation location;
  std::string text;
  Kind kind = Kind::kCode;
  bool follows_space = false;
};

// Bytes of one of the program's texts.
struct Span {
  std::string file;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t expansions = 1;  // more for the argument of a macro that repeats it

  bool operator==(const Span&) const = default;
};

// A parsed program.
class Unit {
 public:
  Unit(clang::ASTContext& context, const Program& program, const Device& device, std::vector<Token> tokens);

  clang::ASTContext& context() const { return *context_; }
  const Program& program() const { return *program_; }
  const Device& device() const { return *device_; }
  const std::vector<Token>& tokens() const { return tokens_; }

  // Each declaration of a function in the user's files, with or without a body.
  const std::vector<const clang::FunctionDecl*>& functions() const { return functions_; }
  std::vector<const clang::FunctionDecl*> Kernels() const;
  const clang::FunctionDecl& Kernel(const std::string& name) const;  // declines if there is none

  const clang::Stmt* ParentOf(const clang::Stmt& node) const;  // null for a function's body

  Line LineOf(clang::SourceLocation location) const;
  Line LineOf(const clang::Stmt& node) const { return LineOf(node.getBeginLoc()); }

  // These decline where a macro's body holds a part of the range, or where it is in none of the texts.
  Span SpanOf(clang::SourceRange range) const;
  Span SpanOf(const clang::Stmt& node) const { return SpanOf(node.getSourceRange()); }
  Span StatementSpan(const clang::Stmt& statement) const;  // with its semicolon

  // As the user wrote it.
  std::string TextOf(const Span& span) const;
  std::string TextOf(const clang::Stmt& node) const { return TextOf(SpanOf(node)); }
  std::string IndentationAt(const Span& span) const;  // of the line where it begins

  // On one line, with macros expanded. It is there for any node.
  std::string ExpandedText(clang::SourceRange range) const;

  std::size_t TokenAt(clang::SourceLocation location) const;  // its index

  // `wanted`, with a number after it if the program already has that name.
  std::string FreshName(const std::string& wanted) const;

  std::size_t BytesOf(clang::QualType type) const;                              // 0 for void
  std::optional<std::int64_t> ConstantOf(const clang::Expr& expression) const;  // of an integer
  bool IsConstant(const clang::Expr& expression) const;

 private:
  std::string NameOf(const std::string& path) const;

  clang::ASTContext* context_;
  const Program* program_;
  const Device* device_;
  std::vector<Token> tokens_;
  std::unordered_map<clang::SourceLocation::UIntTy, std::size_t> token_indices_;
  std::vector<const clang::FunctionDecl*> functions_;
  std::unordered_map<const clang::Stmt*, const clang::Stmt*> parents_;
  std::map<std::string, std::string> names_;  // of the texts, by their paths
};

// Where Clang finds one of the program's texts or folders, in a file system that holds nothing else.
std::string PathOf(const std::string& name);

}  // namespace clgauge::source

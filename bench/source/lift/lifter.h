#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "source/frontend/unit.h"
#include "source/nest/form.h"

namespace clgauge::source {

enum class Inlining {
  kWhereNeeded,  // a helper that only computes a value from others stays a call
  kAll,
};

// Each method appends to `out` what must run first: the assignments and the calls inside an expression.
class Lifter {
 public:
  Lifter(const Unit& unit, const clang::FunctionDecl& kernel, Inlining inlining);
  nest::Kernel Run() &&;

 private:
  using Block = nest::Block;
  using Expr = nest::Expr;

  // Where `return`, `continue` and `break` go.
  struct Exits {
    Expr result;
    std::int64_t of_return = 0;
    std::int64_t of_continue = 0;
    std::int64_t of_break = 0;  // 0 in a loop
    std::size_t calls = 0;      // how many helpers deep this is
  };

  // statements.cpp
  Block Lifted(const clang::Stmt* statement);
  void Statement(const clang::Stmt& statement, Block& out);
  void Exit(const clang::Stmt& statement, Block& out);  // declines if it is no return, continue or break
  void Declaration(const clang::Decl& declaration, Block& out);
  void Loop(const clang::Expr* condition, const clang::Stmt& body, const clang::Expr* step, bool tests_first,
            Block& out);
  void Switch(const clang::SwitchStmt& choice, Block& out);
  Expr Inline(const clang::FunctionDecl& helper, const std::vector<Expr>& arguments, Block& out);

  // expressions.cpp
  Expr Value(const clang::Expr& expression, Block& out);  // null for void
  Expr Condition(const clang::Expr& expression, Block& out);
  void Discard(const clang::Expr& expression, Block& out);
  std::vector<Expr> Values(llvm::ArrayRef<const clang::Expr*> expressions, Block& out);
  Expr Constant(const clang::Expr& expression) const;  // null if it is none, or has parts to keep
  Expr Reference(const clang::DeclRefExpr& reference);
  Expr Conversion(const clang::CastExpr& cast, Block& out);
  Expr Prefix(const clang::UnaryOperator& operation, Block& out);
  Expr Infix(const clang::BinaryOperator& operation, Block& out);
  Expr Assignment(const clang::BinaryOperator& operation, Block& out);
  Expr Choice(const Expr& condition, const nest::Type& type, const std::function<Expr(bool, Block&)>& arm,
              Block& out);
  Expr Part(const clang::Expr& expression, Block& out);       // null if it is no element, field or lane
  Expr Aggregate(const clang::Expr& expression, Block& out);  // declines if it is no list
  Expr Called(const clang::CallExpr& call, Block& out);
  nest::Type TypeOf(const clang::Expr& expression) const;

  const Unit& unit_;
  const clang::FunctionDecl& function_;
  Inlining inlining_;
  bool keeps_macros_;
  nest::Kernel kernel_;
  std::map<const clang::ValueDecl*, Expr> variables_;
  Exits exits_;
  std::int64_t labels_ = 0;
  std::size_t statements_ = 0;
};

}  // namespace clgauge::source

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "source/frontend/editor.h"
#include "source/frontend/unit.h"

namespace clgauge::source {

// The buffers, images and arrays whose bounds an instrumented kernel checks. Each has a number, under which
// the kernel declares it to the runtime. A helper gets the number with each pointer.
class Objects {
 public:
  Objects(const Unit& unit, Editor& editor, const clang::FunctionDecl& kernel);

  // An expression for the number of what a variable is or points to. Null gives that of an unknown object.
  std::string NumberOf(const clang::VarDecl* origin);

  // An expression for whether a sampler's coordinates are normalized.
  std::string IsNormalized(const clang::Expr& sampler) const;

  // What each function takes after its own parameters, with a comma before each.
  std::string ExtraParameters(const clang::FunctionDecl& function) const;

  // Statements that declare the function's parameters, or with null the arrays of the program's scope. Ask
  // once all of their numbers have been taken.
  std::string Declarations(const clang::FunctionDecl* function) const;

  std::vector<std::size_t> BoundedParameters() const;
  std::vector<std::string> Names() const;
  std::vector<Space> Spaces() const;

 private:
  std::string Declaration(std::size_t number) const;

  const Unit* unit_;
  Editor* editor_;
  const clang::FunctionDecl* kernel_;
  std::vector<const clang::VarDecl*> objects_;
};

}  // namespace clgauge::source

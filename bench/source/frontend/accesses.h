#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include "source/frontend/unit.h"
#include "source/probes.h"

namespace clgauge::source {

// One read or write of memory through a pointer, in an array or in an image, or of a variable in local
// memory.
struct Access {
  enum class Form {
    kLvalue,   // `a[i]`, `*p`, `p->x`, `v[i].xy`
    kPointer,  // a built-in that takes a pointer to one value: an atomic, or `sincos`
    kVector,   // `vload4(i, p)`, `vstore_half(x, i, p)`
    kImage,
    kCopy,  // one side of `async_work_group_copy`
  };

  Form form = Form::kLvalue;
  const clang::Expr* node = nullptr;     // the lvalue, or the call
  const clang::Expr* pointer = nullptr;  // or image, or array; for a variable, itself
  Space space = Space::kGlobal;
  Use use = Use::kRead;
  clang::QualType type;   // of the lvalue, of what the pointer points to, or of the pixel
  std::size_t bytes = 0;  // for a copy, of one element
};

// All under `root`, outer ones first. Those through OpenCL 2.0's generic pointers count as private.
std::vector<Access> AccessesIn(const Unit& unit, const clang::Stmt& root);

bool IsHandle(clang::QualType type);  // a pointer, an image or a sampler
Space SpaceOf(clang::QualType type);  // of an lvalue's type, or of a variable's
const char* KeywordOf(Space space);   // "global"

// Follows pointers within one function, whatever the order of its statements, back to their origins: its
// parameters, and arrays and other variables.
class Origins {
 public:
  using Set = std::set<const clang::VarDecl*>;  // null stands for any, as for a pointer that a call returns

  explicit Origins(const clang::FunctionDecl& function);

  Set Of(const clang::Expr& pointer) const;  // or an image, or a sampler
  Set Of(const Access& access) const;
  Set OfObject(const clang::Expr& lvalue) const;   // of its address
  Set OfValueIn(const clang::Expr& lvalue) const;  // of the pointer that it holds

  // Null unless there is exactly one.
  template <typename Subject>
  const clang::VarDecl* Only(const Subject& subject) const {
    const Set origins = Of(subject);
    return origins.size() == 1 ? *origins.begin() : nullptr;
  }

 private:
  std::map<const clang::VarDecl*, Set> held_;  // by each variable that is a pointer
};

// An access of a kernel or of a function that it calls, with the kernel's parameters and the variables that
// it may go to.
struct KernelAccess {
  Access access;
  const clang::FunctionDecl* function = nullptr;
  Origins::Set origins;
};

std::vector<KernelAccess> AccessesOf(const Unit& unit, const clang::FunctionDecl& kernel);

}  // namespace clgauge::source

#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "source/frontend/accesses.h"
#include "source/frontend/editor.h"
#include "source/instrument/objects.h"
#include "source/probes.h"

namespace clgauge::source {

// Where the instrumenter stands.
struct Position {
  std::size_t block = 0;
  std::size_t loops = 0;  // around it, in its function

  std::string Pass() const { return fmt::format("clg_pass{}", loops); }  // the variable that names the pass
};

// Sends accesses to memory through the runtime's checks, and lists them in the result.
class Sites {
 public:
  Sites(const Unit& unit, Editor& editor, Objects& objects, Instrumented& result);

  void Add(const Access& access, const clang::VarDecl* origin, const Position& at);

  // The most that one access to the space would need, if it were held back.
  std::size_t SpareBytes(Space space) const;

 private:
  struct Check;

  bool WrapLvalue(const Check& check);
  bool WrapPointer(const Check& check);
  bool WrapCopy(const Check& check);
  bool WrapImage(const Check& check);
  std::string OpenCheck(const Check& check, clang::QualType type, std::size_t first, std::size_t whole_bytes);

  const Unit* unit_;
  Editor* editor_;
  Objects* objects_;
  Instrumented* result_;
  std::map<Space, std::size_t> spare_bytes_;
};

}  // namespace clgauge::source

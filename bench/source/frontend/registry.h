#pragma once

#include <cstddef>
#include <string>

#include "source/frontend/editor.h"
#include "source/frontend/unit.h"
#include "source/rewrite.h"

namespace clgauge::source {

// What a rewrite is given. It makes its changes with the editor, or throws Decline with the reason.
struct Rewriting {
  const Unit& unit;
  const clang::FunctionDecl& kernel;
  const RewriteRequest& request;
  Editor editor;
  Rewritten result;  // its edits come from the editor

  // A parameter of the request.
  const std::string& Text(const std::string& name) const;
  std::size_t Number(const std::string& name) const;
};

// Each file in edits/ and ablations/ defines one of these, as
//   const Registration kRestrictPointers("restrict_pointers", RestrictPointers);
class Registration {
 public:
  Registration(const std::string& name, void (*rewrite)(Rewriting&));
};

Rewritten ApplyRewrite(const Unit& unit, const RewriteRequest& request);

}  // namespace clgauge::source

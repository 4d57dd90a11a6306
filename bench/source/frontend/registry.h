#pragma once

#include <functional>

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
};

// Each file in edits/ and ablations/ defines one of these, as
//   const Registration kRestrictPointers(Restrict);
class Registration {
 public:
  template <typename Parameters>
  explicit Registration(void (*apply)(Rewriting&, const Parameters&)) {
    Add(Parameters::kName,
        [apply](Rewriting& rewriting) { apply(rewriting, ParametersIn<Parameters>(rewriting.request)); });
  }

 private:
  static void Add(const char* name, std::function<void(Rewriting&)> apply);
};

Rewritten ApplyRewrite(const Unit& unit, const RewriteRequest& request);

}  // namespace clgauge::source

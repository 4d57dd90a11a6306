#pragma once

#include <string>
#include <vector>

#include "source/frontend/unit.h"
#include "source/rewrite.h"

namespace clgauge::source {

// Gathers changes to the program's texts, in any order. Text that is put around ranges nests as they do; for
// equal ranges, the earlier call is the outer one.
class Editor {
 public:
  explicit Editor(const Unit& unit) : unit_(&unit) {}

  void Replace(const Span& span, std::string text);
  void Wrap(const Span& span, std::string before, std::string after);
  void InsertBefore(const Span& span, std::string text) { Wrap(span, std::move(text), ""); }
  void InsertAfter(const Span& span, std::string text) { Wrap(span, "", std::move(text)); }

  void Replace(const clang::Stmt& node, std::string text) { Replace(unit_->SpanOf(node), std::move(text)); }
  void Wrap(const clang::Stmt& node, std::string before, std::string after) {
    Wrap(unit_->SpanOf(node), std::move(before), std::move(after));
  }

  // Adds to the end of the list, in each declaration of the function.
  void AppendParameters(const clang::FunctionDecl& function, const std::string& parameters);
  void AppendArguments(const clang::CallExpr& call, const std::string& arguments);

  // The text of a range, with the changes inside it. One editor can so make a part for another.
  std::string TextOf(const Span& span) const;

  // Declines if changes overlap, or if the uses of a macro's argument would need different changes.
  std::vector<Edit> Finish() const;

 private:
  struct Splice {
    Span span;
    std::string before;
    std::string after;
    bool replaces = false;

    bool operator==(const Splice&) const = default;
  };

  static std::vector<Edit> EditsOf(const std::vector<Splice>& splices);

  const Unit* unit_;
  std::vector<Splice> splices_;
};

}  // namespace clgauge::source

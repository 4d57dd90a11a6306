#include "source/frontend/editor.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>
#include <utility>

#include <clang/AST/TypeLoc.h>

namespace clgauge::source {

void Editor::Replace(const Span& span, std::string text) {
  splices_.push_back({.span = span, .before = std::move(text), .replaces = true});
}

void Editor::Wrap(const Span& span, std::string before, std::string after) {
  splices_.push_back({.span = span, .before = std::move(before), .after = std::move(after)});
}

void Editor::AppendParameters(const clang::FunctionDecl& function, const std::string& parameters) {
  for (const clang::FunctionDecl* declaration : function.redecls()) {
    const clang::SourceLocation closing = declaration->getFunctionTypeLoc().getRParenLoc();
    const Token& last = unit_->tokens()[unit_->TokenAt(closing) - 1];
    if (last.text == "void") {
      Replace(unit_->SpanOf(last.location), parameters);
    } else {
      InsertBefore(unit_->SpanOf(closing), (last.text == "(" ? "" : ", ") + parameters);
    }
  }
}

void Editor::AppendArguments(const clang::CallExpr& call, const std::string& arguments) {
  InsertBefore(unit_->SpanOf(call.getRParenLoc()), (call.getNumArgs() == 0 ? "" : ", ") + arguments);
}

std::string Editor::TextOf(const Span& span) const {
  std::vector<Splice> inside = splices_;
  std::erase_if(inside, [&](const Splice& splice) {
    return splice.span.file != span.file || splice.span.begin < span.begin || splice.span.end > span.end;
  });
  std::vector<Edit> edits = EditsOf(inside);
  for (Edit& edit : edits) edit.offset -= span.begin;
  return Edited({.texts = {{span.file, unit_->TextOf(span)}}}, edits).texts.at(span.file);
}

std::vector<Edit> Editor::Finish() const { return EditsOf(splices_); }

std::vector<Edit> Editor::EditsOf(const std::vector<Splice>& splices) {
  // At one offset ranges close, the innermost first; then others open, the outermost first.
  enum class Stage { kClose, kOpen, kReplace };
  using Position = std::tuple<std::string, std::size_t, Stage, std::int64_t, std::int64_t>;
  std::map<Position, Edit> ordered;
  for (auto splice = splices.begin(); splice != splices.end(); ++splice) {
    const auto& [file, begin, end, expansions] = splice->span;
    if (expansions > 1) {
      if (static_cast<std::size_t>(std::ranges::count(splices, *splice)) < expansions) {
        throw Decline("{}: the code to change is an argument that a macro repeats", file);
      }
      if (std::ranges::find(splices, *splice) != splice) continue;
    }
    const std::int64_t turn = splice - splices.begin();
    const auto length = static_cast<std::int64_t>(end - begin);
    const Stage first = splice->replaces ? Stage::kReplace : Stage::kOpen;
    ordered[{file, begin, first, -length, turn}] = {file, begin, splice->replaces ? end - begin : 0,
                                                    splice->before};
    ordered[{file, end, Stage::kClose, length, -turn}] = {file, end, 0, splice->after};
  }
  std::vector<Edit> edits;
  for (auto& [position, edit] : ordered) {
    if (edit.length == 0 && edit.text.empty()) continue;
    if (!edits.empty() && edits.back().file == edit.file &&
        edits.back().offset + edits.back().length > edit.offset) {
      throw Decline("{}: two changes overlap", edit.file);
    }
    edits.push_back(std::move(edit));
  }
  return edits;
}

}  // namespace clgauge::source

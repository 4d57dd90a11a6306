// Writes out the macros with code in them where the kernel uses them, so that another rewrite can edit that
// code. Macros that name a number or a type stay.
#include <algorithm>
#include <cstddef>
#include <span>

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include "source/frontend/parse.h"
#include "source/frontend/registry.h"
#include "source/schedules.h"

namespace clgauge::source {
namespace {

// Text that is written out is read anew: `-` and `-` can become `--`, and a macro that names itself is
// expanded once more.
void RequireSameTokens(const Rewriting& rewriting) {
  const Unit& before = rewriting.unit;
  Parse(Edited(before.program(), rewriting.editor.Finish()), before.device(), [&](const Unit& after) {
    if (!std::ranges::equal(before.tokens(), after.tokens(), {}, &Token::text, &Token::text)) {
      throw Decline("its macros would mean something else if they were written out");
    }
  });
}

void WriteOutMacros(Rewriting& rewriting, const ExpandMacros& /*parameters*/) {
  const Unit& unit = rewriting.unit;
  const clang::SourceManager& sources = unit.context().getSourceManager();
  const std::span<const Token> tokens = unit.tokens();
  const std::size_t end = unit.TokenAt(rewriting.kernel.getBody()->getEndLoc());
  bool expands = false;
  for (std::size_t first = unit.TokenAt(rewriting.kernel.getBody()->getBeginLoc()), next; first < end;
       first = next) {
    const clang::SourceLocation use = sources.getExpansionLoc(tokens[first].location);
    next = first + 1;
    while (next < end && sources.getExpansionLoc(tokens[next].location) == use) ++next;
    const std::span<const Token> expansion = tokens.subspan(first, next - first);
    // OpenCL's own macros differ between drivers.
    const bool has_built_in = std::ranges::any_of(expansion, [&](const Token& token) {
      return token.kind != Token::Kind::kCode || sources.isInSystemMacro(token.location);
    });
    const bool has_code = std::ranges::any_of(expansion, [](const Token& token) {
      return token.text == "[" || token.text == "," || token.text == ";" || token.text.starts_with("get_");
    });
    const bool has_arguments = std::ranges::any_of(
        expansion, [&](const Token& token) { return sources.isMacroArgExpansion(token.location); });
    if (expansion.size() < 2 || has_built_in || !(has_code || has_arguments)) continue;
    const clang::SourceRange range(expansion.front().location, expansion.back().location);
    rewriting.editor.Replace(unit.SpanOf(sources.getExpansionRange(range).getAsRange()),
                             unit.ExpandedText(range));
    expands = true;
  }
  if (!expands) throw Decline("it uses no macro with code in it");
  RequireSameTokens(rewriting);
}

const Registration kExpandMacros(WriteOutMacros);

}  // namespace
}  // namespace clgauge::source

// An unrolled loop has several loads in flight, and tests its end less often.
#include <algorithm>
#include <string>
#include <vector>

#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/loops.h"

namespace clgauge::source {
namespace {

constexpr std::int64_t kLongestShortLoop = 16;  // compilers unroll these by themselves

void UnrollLoops(Rewriting& rewriting) {
  const Unit& unit = rewriting.unit;
  const auto is_long = [&](const clang::Stmt* loop) {
    return !llvm::isa<clang::DoStmt>(loop) &&
           ConstantRangeOf(unit, *loop).value_or(kLongestShortLoop + 1) > kLongestShortLoop;
  };
  std::vector<const clang::Stmt*> loops = LoopsIn(*rewriting.kernel.getBody());
  std::erase_if(loops, [&](const clang::Stmt* loop) {
    return !is_long(loop) || &WithHints(unit, *loop) != loop ||
           std::ranges::any_of(LoopsIn(*LoopBodyOf(*loop)), is_long);
  });
  if (loops.empty()) throw Decline("it has no long inner loop without a hint");
  for (const clang::Stmt* loop : loops) {
    if (loop->getBeginLoc().isMacroID()) throw Decline("a macro holds its loop");
    const Span keyword = unit.SpanOf(loop->getBeginLoc());
    const std::string new_line = '\n' + unit.IndentationAt(keyword);
    const bool starts_line = unit.TextOf(Span{keyword.file, 0, keyword.begin}).ends_with(new_line);
    rewriting.editor.InsertBefore(keyword, fmt::format("{}#pragma unroll {}{}", starts_line ? "" : new_line,
                                                       rewriting.Number("times"), new_line));
  }
  rewriting.result.summary = fmt::format("unroll {} times", rewriting.Number("times"));
  rewriting.result.line = InnermostLine(unit, loops);
}

const Registration kUnrollLoops("unroll_loops", UnrollLoops);

}  // namespace
}  // namespace clgauge::source

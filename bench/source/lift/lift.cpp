#include "source/lift/lift.h"

#include <utility>

#include "source/edits/launches.h"
#include "source/lift/lifter.h"
#include "source/lift/spelling.h"
#include "source/nest/print.h"
#include "source/schedules/registry.h"

namespace clgauge::source {
namespace {

// A declaration's own range leaves out some of the attributes before it.
Span WholeSpanOf(const Unit& unit, const clang::FunctionDecl& function, clang::SourceLocation end) {
  std::size_t first = unit.TokenAt(function.getLocation());
  for (; first > 0; --first) {
    const Token& before = unit.tokens()[first - 1];
    if (before.text == ";" || before.text == "}" || before.kind != Token::Kind::kCode) break;
  }
  return unit.SpanOf({unit.tokens()[first].location, end});
}

// With the lines of comment right above it.
Span WithComment(const Unit& unit, Span span) {
  std::string_view before = std::string_view(unit.program().texts.at(span.file)).substr(0, span.begin);
  while (before.ends_with('\n')) {
    const std::size_t line = before.substr(0, before.size() - 1).rfind('\n') + 1;
    if (!before.substr(line).starts_with("//")) break;
    before = before.substr(0, line);
  }
  span.begin = before.size();
  return span;
}

void ReplaceKernel(const Unit& unit, const clang::FunctionDecl& kernel, const nest::Kernel& changed,
                   Editor& editor) {
  const nest::PrintedKernel printed = nest::Print(changed);
  for (const clang::FunctionDecl* declaration : kernel.redecls()) {
    const Span span = WholeSpanOf(unit, *declaration, declaration->getEndLoc());
    if (declaration != &kernel) {
      editor.Replace(span, printed.signature);
      continue;
    }
    const std::string text = unit.TextOf(span);
    const std::string head = text.substr(0, unit.SpanOf(*kernel.getBody()).begin - span.begin);
    if (llvm::StringRef(text).count("#if") != llvm::StringRef(text).count("#endif") ||
        head.find("#define") != std::string::npos) {
      throw Decline("an #if holds only a part of it");
    }
    const std::string directives = DirectivesIn(unit, kernel);
    editor.InsertBefore(WithComment(unit, span), printed.functions);
    editor.Replace(span,
                   printed.signature + ' ' + printed.body + (directives.empty() ? "" : '\n' + directives));
  }
}

}  // namespace

void ApplySchedule(Rewriting& rewriting) {
  const auto found = nest::Schedules().find(rewriting.request.name);
  if (found == nest::Schedules().end()) throw Decline("there is no rewrite '{}'", rewriting.request.name);
  RequireNoCallers(rewriting);
  const nest::Schedule& schedule = found->second;
  nest::Kernel kernel =
      Lifter(rewriting.unit, rewriting.kernel, schedule.inlines_all ? Inlining::kAll : Inlining::kWhereNeeded)
          .Run();
  rewriting.result = schedule.apply(kernel, rewriting.unit.device(), rewriting.request);
  ReplaceKernel(rewriting.unit, rewriting.kernel, kernel, rewriting.editor);
}

}  // namespace clgauge::source

// Each work-item does the work of several, in step. They share the loads that are the same for all, their
// sums do not wait for each other, and on a CPU the loops over them become vector instructions.
#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/known_values.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/lockstep.h"
#include "source/rewrites/loops.h"
#include "source/rewrites/wording.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

// The work-items that are merged along one dimension.
struct Merger {
  std::size_t count = 1;
  std::string counter;
  std::string spacing;  // empty for neighbours; else the name of their distance
};
using Mergers = std::array<Merger, kMergedDimensions>;

class Coarsener {
 public:
  Coarsener(Rewriting& rewriting, Mergers mergers, Dimensions merged)
      : rewriting_(rewriting),
        unit_(rewriting.unit),
        mergers_(std::move(mergers)),
        lockstep_(rewriting, merged) {
    for (std::size_t d = 0; d < kMergedDimensions; ++d) {
      if (!merged[d]) continue;
      if (!QueriesOf(rewriting, "get_global_size", d).empty()) throw Decline("it reads its global size");
    }
  }

  void Run() {
    StartKernel();
    for (const Piece& piece : lockstep_.pieces()) {
      const clang::Stmt& first = *piece.statements.front();
      switch (piece.kind) {
        case Piece::Kind::kDeclaration:
          Declare(first);
          break;
        case Piece::Kind::kRepeated:
          Repeat(piece.statements);
          break;
        case Piece::Kind::kGuard:
          Guard(piece.statements);
          break;
        case Piece::Kind::kDecidedGuard:
          Decide(*llvm::cast<clang::IfStmt>(first).getCond());
          break;
      }
    }
    const Statements& loops = lockstep_.shared_loops();
    rewriting_.result.line =
        loops.empty() ? unit_.LineOf(rewriting_.kernel.getLocation()) : InnermostLine(unit_, loops);
  }

 private:
  // "for (int dx = 0; dx < 4; dx++) "
  std::string LoopsOver(Dimensions dimensions) const {
    std::string text;
    for (std::size_t d = kMergedDimensions; d-- > 0;) {
      if (dimensions[d])
        text += fmt::format("for (int {0} = 0; {0} < {1}; {0}++) ", mergers_[d].counter, mergers_[d].count);
    }
    return text;
  }

  // "[dy][dx]", or with whatever `index` gives for each dimension.
  template <typename Index>
  std::string Subscripts(const clang::VarDecl& variable, const Index& index) const {
    std::string text;
    for (std::size_t d = kMergedDimensions; d-- > 0;) {
      if (lockstep_.VariesIn(variable)[d]) text += fmt::format("[{}]", std::invoke(index, mergers_[d]));
    }
    return text;
  }

  std::string NameOf(const clang::VarDecl& variable) const {
    const std::string name = variable.getNameAsString();
    return llvm::isa<clang::ParmVarDecl>(variable) ? unit_.FreshName(name + "_each") : name;
  }

  std::string ArrayFor(const clang::VarDecl& variable) const {
    return Declaration(variable.getType(), NameOf(variable) + Subscripts(variable, &Merger::count));
  }

  std::string ToEach(const clang::VarDecl& variable, const std::string& value) const {
    return fmt::format("{}{}{} = {};", LoopsOver(lockstep_.VariesIn(variable)), NameOf(variable),
                       Subscripts(variable, &Merger::counter), value);
  }

  std::string ToFirstId(std::size_t d) const {
    return mergers_[d].spacing.empty() ? fmt::format(" * {}", mergers_[d].count) : "";
  }

  std::string ToOwnId(std::size_t d) const {
    return " + " + mergers_[d].counter + (mergers_[d].spacing.empty() ? "" : " * " + mergers_[d].spacing);
  }

  Span SpanOf(const Statements& statements) const {
    const auto span_of = [&](const clang::Stmt* one) { return unit_.StatementSpan(*one); };
    Span span = span_of(statements.front());
    if (span.file != span_of(statements.back()).file) throw Decline("its statements are in several files");
    span.end = span_of(statements.back()).end;
    return span;
  }

  // The code as one of the merged work-items runs it, inside the loops over them.
  std::string ForOne(const Statements& code, const Span& span) const {
    std::set<const clang::VarDecl*> own;
    for (const clang::Stmt* part : code) std::ranges::copy(DeclaredIn(*part), std::inserter(own, own.end()));
    Editor editor(unit_);
    const auto edit = [&](const clang::Stmt& node) {
      if (llvm::isa<clang::ReturnStmt>(node)) editor.Replace(node, "continue");
      if (const std::optional<std::size_t> d = lockstep_.IdAskedBy(node)) {
        WrapSum(editor, node, ToFirstId(*d) + ToOwnId(*d));
      }
      const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(&node);
      const clang::VarDecl* variable = use == nullptr ? nullptr : VariableOf(*use);
      if (variable == nullptr || own.contains(variable) || lockstep_.VariesIn(*variable).none()) return;
      if (const std::optional<std::size_t> d = lockstep_.IdHeldBy(*variable)) {
        WrapSum(editor, node, ToOwnId(*d));
      } else {
        editor.Replace(node, NameOf(*variable) + Subscripts(*variable, &Merger::counter));
      }
    };
    for (const clang::Stmt* part : code) Walk(*part, edit);
    return editor.TextOf(span);
  }

  std::string ForOne(const clang::Expr& value) const { return ForOne({&value}, unit_.SpanOf(value)); }

  // Adds to a value, without parentheses where it is a whole index.
  void WrapSum(Editor& editor, const clang::Stmt& value, const std::string& terms) const {
    const std::size_t first = unit_.TokenAt(value.getBeginLoc());
    const bool is_index = value.getBeginLoc().isFileID() && unit_.tokens()[first - 1].text == "[" &&
                          unit_.tokens()[unit_.TokenAt(value.getEndLoc()) + 1].text == "]";
    editor.Wrap(value, is_index ? "" : "(", terms + (is_index ? "" : ")"));
  }

  // The statements in the loops over all work-items for which they differ.
  std::string Repeated(const Statements& statements) const {
    const Span span = SpanOf(statements);
    const std::string loops = LoopsOver(lockstep_.VariesIn(statements));
    const std::string text = ForOne(statements, span);
    if (statements.size() == 1 && llvm::isa<clang::Expr>(statements.front())) return loops + text;
    const std::string indent = IndentOf(rewriting_);
    const std::string indentation = unit_.IndentationAt(span);
    return fmt::format("{}{{\n{}{}{}\n{}}}", loops, indentation, indent, Indented(Split(text, '\n'), indent),
                       indentation);
  }

  void StartKernel() {
    Lines top;
    if (!mergers_[0].spacing.empty())
      top.push_back(fmt::format("const int {} = get_global_size(0);", mergers_[0].spacing));
    for (const clang::ParmVarDecl* parameter : rewriting_.kernel.parameters()) {
      if (lockstep_.VariesIn(*parameter).none()) continue;
      top.push_back(ArrayFor(*parameter) + ';');
      top.push_back(ToEach(*parameter, parameter->getNameAsString()));
    }
    if (!top.empty()) InsertAtTop(rewriting_, top);
  }

  void Declare(const clang::Stmt& statement) {
    const std::vector<const clang::VarDecl*> variables = DeclaredIn(statement);
    const auto needs_array = [&](const clang::VarDecl* variable) {
      return lockstep_.VariesIn(*variable).any() && !lockstep_.IdHeldBy(*variable);
    };
    if (std::ranges::none_of(variables, needs_array)) {
      for (const clang::VarDecl* variable : variables) {
        const std::optional<std::size_t> d = lockstep_.IdHeldBy(*variable);
        if (d) rewriting_.editor.Wrap(*variable->getInit(), "", ToFirstId(*d));
      }
      return;
    }
    Lines lines;
    for (const clang::VarDecl* variable : variables) {
      const clang::Expr* start = variable->getInit();
      if (!needs_array(variable)) {
        lines.push_back(SharedDeclaration(*variable));
      } else if (start != nullptr && variable->getType()->isArrayType()) {
        if (!IsAllZero(*start)) throw Decline("it gives the array {} values of its own", NameOf(*variable));
        lines.push_back(ArrayFor(*variable) + " = {0};");
      } else {
        lines.push_back(ArrayFor(*variable) + ';');
        if (start == nullptr) continue;
        const bool is_list = llvm::isa<clang::InitListExpr>(start);
        const std::string cast = is_list ? '(' + Trim(Declaration(variable->getType(), "")) + ')' : "";
        lines.push_back(ToEach(*variable, cast + ForOne(*start)));
      }
    }
    ReplaceStatement(rewriting_, statement, lines);
  }

  // Of a variable that all merged work-items can share.
  std::string SharedDeclaration(const clang::VarDecl& variable) const {
    std::string text = Declaration(variable.getType(), NameOf(variable));
    if (variable.hasInit()) text += " = " + unit_.TextOf(*variable.getInit());
    if (const std::optional<std::size_t> d = lockstep_.IdHeldBy(variable)) text += ToFirstId(*d);
    return text + ';';
  }

  bool IsAllZero(const clang::Expr& start) const {
    if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(&start)) {
      return std::ranges::all_of(list->inits(), [&](const clang::Expr* value) { return IsAllZero(*value); });
    }
    const auto* real = llvm::dyn_cast<clang::FloatingLiteral>(start.IgnoreImpCasts());
    return real != nullptr ? real->getValue().isZero() : unit_.ConstantOf(*start.IgnoreImpCasts()) == 0;
  }

  void Repeat(const Statements& statements) {
    if (lockstep_.VariesIn(statements).any())
      rewriting_.editor.Replace(SpanOf(statements), Repeated(statements));
  }

  // Asks the first work-item for all.
  void Decide(const clang::Expr& condition) {
    Walk(condition, [&](const clang::Stmt& node) {
      if (const std::optional<std::size_t> d = lockstep_.IdAskedBy(node))
        rewriting_.editor.Wrap(node, "(", ToFirstId(*d) + ')');
      const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(&node);
      const clang::VarDecl* variable = use == nullptr ? nullptr : VariableOf(*use);
      if (variable == nullptr || lockstep_.VariesIn(*variable).none() || lockstep_.IdHeldBy(*variable))
        return;
      rewriting_.editor.Replace(node,
                                NameOf(*variable) + Subscripts(*variable, [](const Merger&) { return 0; }));
    });
    AssumeTruth(rewriting_, condition, TruthOf(rewriting_, condition).value());
  }

  void Guard(const Statements& statements) {
    const auto& branch = llvm::cast<clang::IfStmt>(*statements.front());
    const bool exits = ExitConditionOf(branch) != nullptr;
    const std::string agree =
        unit_.FreshName(++guards_ == 1 ? "all_inside" : fmt::format("all_inside_{}", guards_));
    const std::string indent = IndentOf(rewriting_);
    Span span = unit_.StatementSpan(branch);
    const std::string indentation = unit_.IndentationAt(span);
    Lines lines{fmt::format("bool {} = true;", agree),
                fmt::format("{0}{1} = {1} && {2}({3});", LoopsOver(lockstep_.VariesIn({branch.getCond()})),
                            agree, exits ? "!" : "", ForOne(*branch.getCond())),
                fmt::format("if (!{}) {{", agree),
                indent + Indented(Split(Repeated(statements), '\n'), indent)};
    if (exits) {
      lines.insert(lines.end(), {indent + "return;", "}"});
    } else {
      lines.emplace_back("} else");
      Surround(rewriting_, branch, {}, {});
      const std::size_t usual_end = unit_.StatementSpan(*branch.getThen()).end;
      if (usual_end < span.end) rewriting_.editor.Replace(Span{span.file, usual_end, span.end}, "");
      span.end = unit_.SpanOf(branch.getRParenLoc()).end;
    }
    rewriting_.editor.Replace(span, Indented(lines, indentation));
  }

  Rewriting& rewriting_;
  const Unit& unit_;
  Mergers mergers_;
  Lockstep lockstep_;
  int guards_ = 0;
};

// Parameters "x" and "y" say how many work-items to merge. With "spaced", those of dimension 0 lie a whole
// launch apart, so that a GPU's neighbours still read neighbouring addresses.
void Coarsen(Rewriting& rewriting) {
  const Unit& unit = rewriting.unit;
  Mergers mergers{Merger{rewriting.Number("x"), unit.FreshName("dx")},
                  Merger{rewriting.Number("y"), unit.FreshName("dy")}};
  if (rewriting.Number("spaced") != 0 && mergers[0].count > 1) mergers[0].spacing = unit.FreshName("spacing");
  Dimensions merged;
  for (std::size_t d = 0; d < kMergedDimensions; ++d) {
    merged[d] = mergers[d].count > 1;
    if (!merged[d]) continue;
    for (Launch& launch : rewriting.launches) {
      if (d >= launch.global.size() || launch.global[d] % mergers[d].count != 0) {
        throw Decline("{} does not divide its global size in dimension {}", mergers[d].count, d);
      }
      launch.global[d] /= mergers[d].count;
      // A CPU's thread takes a whole group, so there must stay as many of those.
      if (launch.local.empty()) continue;
      if (unit.device().is_cpu())
        launch.local[d] = std::max<std::size_t>(launch.local[d] / mergers[d].count, 1);
      launch.local[d] = std::gcd(launch.local[d], launch.global[d]);
    }
  }
  rewriting.result.summary =
      fmt::format("do the work of {} work-items in each",
                  merged[1] ? fmt::format("{} × {}", mergers[0].count, mergers[1].count)
                            : std::to_string(mergers[0].count));
  Coarsener(rewriting, mergers, merged).Run();
}

const Registration kCoarsen("coarsen", Coarsen);

}  // namespace
}  // namespace clgauge::source

#include "source/frontend/beside.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <vector>

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include "source/frontend/parse.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

using NewNames = std::map<std::string, std::string>;
using Spellings = std::vector<std::string>;
using Functions = std::vector<const clang::FunctionDecl*>;

// A copy in another program would have state of its own, and the order of its output could differ.
void RequireSelfContained(const clang::FunctionDecl& kernel) {
  for (const clang::Stmt* node : FindAllReachable<clang::Stmt>(kernel)) {
    const std::string called = BuiltInOf(*node);
    if (called == "printf" || called.starts_with("enqueue_") || called.find("_pipe") != std::string::npos)
      throw Decline("it calls {}", called);
    const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(node);
    const auto* variable = use == nullptr ? nullptr : llvm::dyn_cast<clang::VarDecl>(use->getDecl());
    if (variable != nullptr && variable->getType().getAddressSpace() == clang::LangAS::opencl_global &&
        !variable->getType().isConstQualified()) {
      throw Decline("it uses the program-scope variable {}", variable->getNameAsString());
    }
  }
}

// With the attributes before it.
std::span<const Token> TokensOf(const Unit& unit, const clang::FunctionDecl& function) {
  const std::span<const Token> tokens = unit.tokens();
  std::size_t first = unit.TokenAt(function.getLocation());
  const auto ends_another = [](const Token& token) {
    return token.kind != Token::Kind::kCode || token.text == ";" || token.text == "}";
  };
  while (first > 0 && !ends_another(tokens[first - 1])) --first;
  return tokens.subspan(first, unit.TokenAt(function.getBody()->getEndLoc()) + 1 - first);
}

std::string Renamed(const Token& token, const NewNames& names) {
  return names.contains(token.text) ? names.at(token.text) : token.text;
}

Spellings SpellingsOf(const Unit& unit, const clang::FunctionDecl& function, const NewNames& names = {}) {
  Spellings spellings;
  for (const Token& token : TokensOf(unit, function)) spellings.push_back(Renamed(token, names));
  return spellings;
}

std::map<std::string, Spellings> DefinitionsIn(const Unit& unit) {
  std::map<std::string, Spellings> definitions;
  for (const clang::FunctionDecl* function : unit.functions()) {
    if (function->doesThisDeclarationHaveABody())
      definitions[function->getNameAsString()] = SpellingsOf(unit, *function);
  }
  return definitions;
}

void AddCalleesFirst(const clang::FunctionDecl& function, std::set<const clang::FunctionDecl*>& seen,
                     Functions& ordered) {
  if (!seen.insert(&function).second) return;
  for (const auto* call : FindAll<clang::CallExpr>(*function.getBody())) {
    if (const clang::FunctionDecl* helper = HelperOf(*call)) AddCalleesFirst(*helper, seen, ordered);
  }
  ordered.push_back(&function);
}

// Of the lines of // comments right above an offset.
std::size_t StartOfComment(const std::string& text, std::size_t offset) {
  while (offset > 1 && text[offset - 1] == '\n') {
    const std::size_t line = text.rfind('\n', offset - 2) + 1;
    if (text.compare(line, 2, "//") != 0) break;
    offset = line;
  }
  return offset;
}

std::string AsWritten(const Unit& unit, const clang::FunctionDecl& function, const NewNames& names) {
  const std::span<const Token> tokens = TokensOf(unit, function);
  Span span = unit.SpanOf({tokens.front().location, tokens.back().location});
  span.begin = StartOfComment(unit.program().texts.at(span.file), span.begin);
  std::string text = unit.TextOf(span);
  std::map<std::size_t, const Token*, std::greater<>> renamed;  // the last first
  for (const Token& token : tokens) {
    if (!names.contains(token.text)) continue;
    const Span name = unit.SpanOf(token.location);
    if (name.file == span.file && unit.TextOf(name) == token.text) renamed[name.begin - span.begin] = &token;
  }
  for (const auto& [offset, token] : renamed)
    text.replace(offset, token->text.size(), Renamed(*token, names));
  return text;
}

std::string WithMacrosExpanded(const Unit& unit, const clang::FunctionDecl& function, const NewNames& names) {
  std::string text;
  std::size_t depth = 0;
  std::size_t parentheses = 0;
  for (const Token& token : TokensOf(unit, function)) {
    if (token.text.empty()) continue;
    if (token.kind != Token::Kind::kCode && !text.ends_with('\n')) text += '\n';
    depth -= token.text == "}" ? 1 : 0;
    text += text.empty() || text.ends_with('\n') ? std::string(2 * depth, ' ') : " ";
    text += Renamed(token, names);
    depth += token.text == "{" ? 1 : 0;
    parentheses += token.text.ends_with('(') ? 1 : 0;
    parentheses -= token.text == ")" ? 1 : 0;
    const bool ends_line = parentheses == 0 && (token.text == ";" || token.text == "{" || token.text == "}");
    if (ends_line || token.kind != Token::Kind::kCode) text += '\n';
  }
  return text;
}

class Copier {
 public:
  Copier(const Unit& edited, const BesideRequest& request) : edited_(edited), request_(request) {
    const clang::FunctionDecl& kernel = edited.Kernel(request.kernel);
    RequireSelfContained(kernel);
    std::set<const clang::FunctionDecl*> seen;
    AddCalleesFirst(kernel, seen, copied_);
    Parse(Host(""), edited.device(), [&](const Unit& host) { NameCopies(host); });
  }

  // A macro may mean something else at the end of the program, so the copies are read there and compared.
  std::string Text(std::string (*print)(const Unit&, const clang::FunctionDecl&, const NewNames&)) const {
    std::string text;
    for (const clang::FunctionDecl* function : copied_)
      text += '\n' + print(edited_, *function, names_) + '\n';
    Parse(Host(text), edited_.device(), [&](const Unit& both) {
      std::map<std::string, Spellings> found = DefinitionsIn(both);
      for (const clang::FunctionDecl* function : copied_) {
        if (found[names_.at(function->getNameAsString())] != SpellingsOf(edited_, *function, names_))
          throw Decline("a copy of {} would mean something else", function->getNameAsString());
      }
    });
    return text;
  }

 private:
  Program Host(const std::string& more) const {
    return {.options = edited_.program().options,
            .files = {"host.cl"},
            .texts = {{"host.cl", request_.host + more}}};
  }

  // A helper stays shared unless it has changed, or calls one that has.
  void NameCopies(const Unit& host) {
    std::map<std::string, Spellings> known = DefinitionsIn(host);
    Functions changed;
    for (const clang::FunctionDecl* function : copied_) {
      const std::string name = function->getNameAsString();
      if (function == copied_.back()) {
        if (host.FreshName(request_.name) != request_.name)
          throw Decline("the name {} is taken", request_.name);
        names_[name] = request_.name;
      } else if (known[name] != SpellingsOf(edited_, *function, names_)) {
        names_[name] = host.FreshName(name) == name ? name : host.FreshName(name + "_tuned");
      }
      if (names_.contains(name)) changed.push_back(function);
    }
    copied_ = changed;
  }

  const Unit& edited_;
  const BesideRequest& request_;
  Functions copied_;  // each after those that it calls
  NewNames names_;
};

}  // namespace

std::string Beside(const Unit& edited, const BesideRequest& request) {
  const Copier copier(edited, request);
  try {
    return copier.Text(AsWritten);
  } catch (const Decline&) {
    return copier.Text(WithMacrosExpanded);
  }
}

}  // namespace clgauge::source

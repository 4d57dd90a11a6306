#include "description/source_outline.h"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "description/wording.h"
#include "support/text.h"

namespace clgauge {
namespace {

using TokenSpan = std::span<const std::string>;

constexpr std::string_view kUnseenCode = "code from an -I folder";

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool StartsNumber(std::string_view text) {
  return IsDigit(text[0]) || (text.size() > 1 && text[0] == '.' && IsDigit(text[1]));
}

// The length of the token, comment or string that `text` starts with.
std::size_t PieceLength(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text.starts_with('"')) return std::min(text.find_first_of("\"\n", 1), text.size() - 1) + 1;
  if (std::string_view("<>=!+-*/%&|^").find(text[0]) != std::string::npos) {
    return text.substr(1).starts_with('=') ? 2 : 1;
  }
  const bool is_number = StartsNumber(text);
  const auto continues = [&](std::size_t at) {
    const bool is_exponent_sign = (text[at] == '-' || text[at] == '+') && (text[at - 1] | ' ') == 'e';
    return IsWordCharacter(text[at]) || (is_number && (text[at] == '.' || is_exponent_sign));
  };
  std::size_t length = 1;
  while ((is_number || IsWordCharacter(text[0])) && length < text.size() && continues(length)) ++length;
  return length;
}

// The tokens of each logical line.
std::vector<Tokens> TokenizeLines(std::string_view source) {
  std::string joined(source);
  boost::replace_all(joined, "\\\r\n", "");
  boost::replace_all(joined, "\\\n", "");
  std::vector<Tokens> lines(1);
  for (std::string_view rest = joined; !rest.empty();) {
    const std::string_view piece = rest.substr(0, PieceLength(rest));
    rest.remove_prefix(piece.size());
    if (piece == "\n") lines.emplace_back();
    if (piece[0] > ' ' && !piece.starts_with("//") && !piece.starts_with("/*"))
      lines.back().emplace_back(piece);
  }
  return lines;
}

Tokens Tokenize(std::string_view line) { return TokenizeLines(line).front(); }

// A "?" in the pattern stands for any token.
bool StartsWith(TokenSpan tokens, const Tokens& pattern) {
  const auto matches = [](const std::string& wanted, const std::string& got) {
    return wanted == "?" || wanted == got;
  };
  return tokens.size() >= pattern.size() &&
         std::ranges::equal(pattern, tokens.first(pattern.size()), matches);
}

// What follows from the first match on, which is empty if there is none.
TokenSpan Search(TokenSpan tokens, std::string_view pattern) {
  const Tokens wanted = Tokenize(pattern);
  while (!tokens.empty() && !StartsWith(tokens, wanted)) tokens = tokens.subspan(1);
  return tokens;
}

// The tokens from an opening bracket to its closing one.
TokenSpan Bracketed(TokenSpan tokens, std::string_view close) {
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    depth += (tokens[at] == tokens[0] ? 1 : 0) - (tokens[at] == close ? 1 : 0);
    if (depth == 0) return tokens.first(at + 1);
  }
  return tokens;
}

void Append(Tokens& tokens, TokenSpan more) { tokens.insert(tokens.end(), more.begin(), more.end()); }

// Code that came from CUDA spells the global id out, and depends on its group no more than any other.
void RecogniseGlobalIds(Tokens& tokens) {
  for (int dimension = 0; dimension < 3; ++dimension) {
    for (const char* form : {"= get_group_id({0}) * get_local_size({0}) + get_local_id({0});",
                             "= get_local_size({0}) * get_group_id({0}) + get_local_id({0});",
                             "= get_local_id({0}) + get_group_id({0}) * get_local_size({0});",
                             "= get_local_id({0}) + get_local_size({0}) * get_group_id({0});"}) {
      boost::replace_all(tokens, Tokenize(fmt::format(fmt::runtime(form), dimension)),
                         Tokenize(fmt::format("= get_global_id({});", dimension)));
    }
  }
}

template <typename Predicate>
std::optional<std::string> FindToken(const Tokens& tokens, Predicate predicate) {
  const auto found = std::ranges::find_if(tokens, predicate);
  return found == tokens.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::string> DeclaredNames(TokenSpan body) {
  std::vector<std::string> names;
  for (std::size_t at = 1; at < body.size(); ++at) {
    if (!IsIdentifier(body[at - 1])) continue;
    if (body[at] == ";" || body[at] == ",") names.push_back(body[at - 1]);
    if (body[at] == "[") names.push_back(body[at - 1] + "[0]");
  }
  return names;
}

}  // namespace

KernelText::KernelText(Tokens tokens) : tokens_(std::move(tokens)) { RecogniseGlobalIds(tokens_); }

bool KernelText::Mentions(std::string_view token) const { return std::ranges::count(tokens_, token) > 0; }

std::optional<std::string> KernelText::GroupDependence() const {
  return FindToken(tokens_, [](const std::string& token) {
    const auto has = [&](std::string_view part) { return token.find(part) != std::string::npos; };
    return token == kUnseenCode || token == "barrier" || token == "local" || token == "__local" ||
           token == "get_group_id" || token == "get_num_groups" || token == "asm" || token == "__asm__" ||
           has("get_local_") || has("get_enqueued_") || has("work_group_") || has("sub_group_");
  });
}

std::optional<std::string> KernelText::DoubleLiteral() const {
  return FindToken(tokens_, [](const std::string& token) {
    static const Tokens constants = Tokenize(
        "M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2");
    if (!StartsNumber(token)) return std::ranges::count(constants, token) > 0;
    return token.find_first_of(".eE") != std::string::npos &&
           token.find_first_of("xXfFhH") == std::string::npos;
  });
}

std::size_t KernelText::Dimensions() const {
  for (const std::size_t dimensions : {3, 2}) {
    for (const char* query : {"get_global_id", "get_local_id", "get_group_id"}) {
      if (!Search(tokens_, fmt::format("{}({})", query, dimensions - 1)).empty()) return dimensions;
    }
  }
  return 1;
}

std::vector<TokenSpan> KernelText::TextAfterUses(const std::string& argument) const {
  std::vector<TokenSpan> uses;
  const TokenSpan body = Bracketed(Search(tokens_, "{"), "}");
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at] == argument) uses.push_back(body.subspan(at + 1));
  }
  return uses;
}

bool KernelText::OnlyAssigns(const std::string& pointer) const {
  return std::ranges::all_of(TextAfterUses(pointer), [](TokenSpan after) {
    return StartsWith(after, {"["}) && StartsWith(after.subspan(Bracketed(after, "]").size()), {"="});
  });
}

bool KernelText::OnlyReads(const std::string& pointer) const {
  return std::ranges::all_of(TextAfterUses(pointer), [](TokenSpan after) {
    if (!StartsWith(after, {"["})) return false;
    const TokenSpan next = after.subspan(Bracketed(after, "]").size());
    return !next.empty() && !next.front().ends_with('=');
  });
}

std::optional<std::string> KernelText::GlobalIdVariable() const {
  const TokenSpan found = Search(tokens_, "? = get_global_id(0);");
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<std::string> KernelText::Bound() const {
  const std::optional<std::string> id = GlobalIdVariable();
  if (!id) return std::nullopt;
  for (const char* comparison : {"<", ">="}) {
    const TokenSpan guard = Search(tokens_, fmt::format("if ({} {} ?)", *id, comparison));
    if (!guard.empty()) return guard[4];
  }
  return std::nullopt;
}

bool KernelText::IndexesByGlobalId(const std::string& pointer) const {
  const std::optional<std::string> id = GlobalIdVariable();
  return id && std::ranges::all_of(TextAfterUses(pointer), [&](TokenSpan after) {
           return StartsWith(after, {"[", *id, "]"});
         });
}

SourceOutline::SourceOutline(std::string_view source, std::string_view options) {
  const std::string defines = boost::replace_all_copy(fmt::format("# {}", options), " -D", "\n#define ");
  for (const Tokens& line : TokenizeLines(fmt::format("{}\n{}", defines, source))) {
    if (StartsWith(line, {"#", "define", "?"})) Append(definitions_[line[2]], TokenSpan(line).subspan(3));
    if (StartsWith(line, {"#", "include"})) has_unseen_includes_ = options.find("-I") != std::string::npos;
    if (!StartsWith(line, {"#"})) Append(code_, line);
  }
  AddFunctions();
}

void SourceOutline::AddFunctions() {
  const TokenSpan code = code_;
  std::size_t start = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == ";") start = at + 1;
    if (code[at] != "{") continue;
    const std::size_t end = at + Bracketed(code.subspan(at), "}").size();
    // Among attributes and macros, any name before a bracket may be the function's.
    for (std::size_t name = start; name < at; ++name) {
      if (code[name + 1] != "(" || !IsIdentifier(code[name])) continue;
      Append(definitions_[code[name]], code.subspan(name, end - name));
    }
    start = end;
    at = end - 1;
  }
}

KernelText SourceOutline::Kernel(const std::string& name) const {
  Tokens tokens = definitions_.contains(name) ? Tokens{name} : code_;
  std::set<std::string> reached{"__attribute__"};  // which leads to every function that has one
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto definition = definitions_.find(tokens[at]);
    if (definition != definitions_.end() && reached.insert(tokens[at]).second) {
      Append(tokens, definition->second);
    }
  }
  if (has_unseen_includes_) tokens.emplace_back(kUnseenCode);
  return KernelText(std::move(tokens));
}

std::optional<std::vector<std::string>> SourceOutline::StructFields(std::string_view type) const {
  const std::string name = Split(type, ' ').back();
  const TokenSpan code = code_;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] != "struct" && code[at] != "union") continue;
    const bool is_tagged = StartsWith(code.subspan(at + 1), {"?", "{"});
    if (!is_tagged && !StartsWith(code.subspan(at + 1), {"{"})) continue;
    const TokenSpan rest = code.subspan(at + (is_tagged ? 2 : 1));
    const TokenSpan body = Bracketed(rest, "}");
    if (code[at + 1] == name || StartsWith(rest.subspan(body.size()), {name})) return DeclaredNames(body);
  }
  return std::nullopt;
}

}  // namespace clgauge

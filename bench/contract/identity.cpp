#include "contract/identity.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include <xxhash.h>

namespace clgauge::contract {
namespace {

struct Word {
  std::string_view written;
  std::string meant;  // without its quotes and backslashes
};

Word TakeWord(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
  std::string meant;
  char quote = 0;
  std::size_t at = 0;
  for (; at < rest.size() && (quote != 0 || rest[at] != ' '); ++at) {
    const char c = rest[at];
    if (c == '\\' && at + 1 < rest.size()) {
      meant += rest[++at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      meant += c;
    }
  }
  const std::string_view written = rest.substr(0, at);
  rest.remove_prefix(at);
  return {written, meant};
}

void AddWord(std::string_view word, std::string& words) {
  words.append(words.empty() ? "" : " ").append(word);
}

}  // namespace

BuildOptions SplitOptions(std::string_view options) {
  BuildOptions split;
  for (Word word = TakeWord(options); !word.written.empty(); word = TakeWord(options)) {
    if (word.meant.starts_with("-I")) {
      split.include_folders.push_back(word.meant == "-I" ? TakeWord(options).meant : word.meant.substr(2));
    } else {
      AddWord(word.written, split.others);
    }
  }
  return split;
}

std::string HashOfText(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::string plain;
  plain.reserve(text.size());
  for (const char c : text) {
    if (c == '\n' && plain.ends_with('\r')) plain.pop_back();
    plain += c;
  }
  std::array<char, 17> digits{};
  std::snprintf(digits.data(), digits.size(), "%016llx",
                static_cast<unsigned long long>(XXH3_64bits(plain.data(), plain.size())));
  return digits.data();
}

Identity IdentityOf(std::string_view source, const std::map<std::string, std::string>& included,
                    std::string_view options, std::string_view device_name, std::string_view board) {
  Identity identity{.source = HashOfText(source), .device = std::string(device_name)};
  if (!board.empty()) AddWord(board, identity.device);
  for (const auto& [path, text] : included)
    identity.includes.push_back(path.substr(path.rfind('/') + 1) + ' ' + HashOfText(text));
  std::ranges::sort(identity.includes);
  // Two paths can lead to one file.
  identity.includes.erase(std::unique(identity.includes.begin(), identity.includes.end()),
                          identity.includes.end());
  const std::string others = SplitOptions(options).others;
  std::string_view rest = others;
  for (Word word = TakeWord(rest); !word.written.empty(); word = TakeWord(rest)) {
    if (word.meant != "-cl-kernel-arg-info") AddWord(word.written, identity.options);  // it changes no code
  }
  return identity;
}

}  // namespace clgauge::contract

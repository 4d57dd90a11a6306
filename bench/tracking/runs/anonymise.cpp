#include "tracking/runs/anonymise.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>
#include <vector>

#include "support/text.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kDelimiters = " \t\n\"'`=:,;|@()<>[]{}";

// Whether a path from the root, the home folder or a Windows drive has its first separator at `at`.
bool StartsPath(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  if (text[at] == '\\') {
    return before.size() >= 2 && before.back() == ':' &&
           (at == 2 || kDelimiters.find(text[at - 3]) != kNowhere);
  }
  if (before.ends_with("file://")) return true;
  const std::string_view after = text.substr(at + 1);
  if (after.starts_with(' ') || (after.starts_with('/') && before.ends_with(':'))) return false;
  const std::string_view word = before.substr(before.find_last_of(kDelimiters) + 1);
  const bool is_option = word.starts_with('-') && word.find('/') == kNowhere;  // -I, -L, -isystem
  return word.empty() || word == "~" || is_option;
}

// Folders may have spaces, so a path goes on until something that is plainly not a part of it.
std::size_t EndOfPath(std::string_view text, std::size_t start) {
  std::size_t end = text.find_first_of(kDelimiters, start);
  while (end != kNowhere && text[end] == ' ' && end + 1 < text.size() &&
         std::string_view("-/~.").find(text[end + 1]) == kNowhere) {
    end = text.find_first_of(kDelimiters, end + 1);
  }
  return end;
}

void DropFolders(std::string& text) {
  constexpr std::string_view kSeparators = "/\\";
  constexpr std::string_view kStandIn = "...";
  for (std::size_t at = text.find_first_of(kSeparators); at != kNowhere;
       at = text.find_first_of(kSeparators, at + 1)) {
    if (!StartsPath(text, at)) continue;
    const std::size_t last = text.find_last_of(kSeparators, EndOfPath(text, at));
    if (last == at) continue;
    text.replace(at, last - at, kStandIn);
    at += kStandIn.size();
  }
}

// A row's name is made of slashes anyway, so only a folder that exists is taken for one.
void DropExistingFolders(std::string& name) {
  for (std::size_t at = name.find('/', 1); at != kNowhere; at = name.find('/', at + 1)) {
    if (name[at - 1] != '/' && kDelimiters.find(name[at - 1]) == kNowhere) continue;
    std::size_t end = at;
    std::error_code absent;
    for (std::size_t next = name.find('/', at + 2);
         next != kNowhere && fs::is_directory(name.substr(at, next - at), absent);
         next = name.find('/', next + 1)) {
      end = next;
    }
    if (end > at) name.replace(at, end - at, "...");
  }
}

// Replaces each occurrence of `part` for which `is_whole(begin, end)` holds.
template <typename Predicate>
void ReplaceWhole(std::string& text, std::string_view part, std::string_view stand_in, Predicate is_whole) {
  for (std::size_t at = text.find(part); at != kNowhere; at = text.find(part, at + 1)) {
    if (!is_whole(at, at + part.size())) continue;
    text.replace(at, part.size(), stand_in);
    at += stand_in.size() - 1;
  }
}

void ReplaceFolder(std::string& text, const std::string& folder, std::string_view stand_in) {
  // A name such as /app could as well be a part of a row's.
  if (folder.size() <= 1 || (std::ranges::count(folder, '/') <= 1 && !text.starts_with(folder))) return;
  // /src/app-data is not in /src/app. As ".-data" it would no longer look like a path, and keep its folders.
  ReplaceWhole(text, folder, stand_in, [&text](std::size_t /*begin*/, std::size_t end) {
    return end == text.size() || text[end] == '/' || kDelimiters.find(text[end]) != kNowhere;
  });
}

void ReplaceWord(std::string& text, std::string_view word, std::string_view stand_in) {
  const auto is_edge = [&text](std::size_t at) {
    return at >= text.size() ||
           (std::isalnum(static_cast<unsigned char>(text[at])) == 0 && text[at] != '-' && text[at] != '_');
  };
  ReplaceWhole(text, word, stand_in,
               [&](std::size_t begin, std::size_t end) { return is_edge(begin - 1) && is_edge(end); });
}

class Scrubber {
 public:
  Scrubber(const fs::path& checkout, const results::Fields& context) : checkout_(checkout) {
    if (const char* home = std::getenv("HOME")) home_ = home;
    for (const auto& [key, value] : context) {
      if (IsHostKey(key) && key != "executable") hosts_.push_back(context.Text(key));
    }
    std::erase(hosts_, "");
  }

  void ScrubName(std::string& name) const {
    ReplaceFolder(name, checkout_, ".");
    ReplaceFolder(name, home_, "~");
    DropExistingFolders(name);
  }

  void Scrub(std::string& text) const {
    ReplaceFolder(text, checkout_, ".");
    ReplaceFolder(text, home_, "~");
    DropFolders(text);
    for (const std::string& host : hosts_) ReplaceWord(text, host, "HOST");
  }

  void Scrub(results::Fields& fields) const {
    results::Fields::Members members(fields.begin(), fields.end());
    for (auto& [key, value] : members) {
      // A host may well be named after its hardware, and these tell which series a run belongs to.
      const bool names_series =
          key.starts_with("cl_") || key.starts_with("cpu_") || key.starts_with("record_");
      if (auto* text = std::get_if<std::string>(&value)) names_series ? DropFolders(*text) : Scrub(*text);
    }
    fields = results::Fields(std::move(members));
  }

 private:
  std::string checkout_;
  std::string home_;
  std::vector<std::string> hosts_;
};

}  // namespace

bool IsHostKey(std::string_view key) {
  const std::string name = Lowercase(key);
  return name == "executable" || name == "host" || name.ends_with("host_name") || name.ends_with("hostname");
}

void Anonymise(results::Document& document, const fs::path& checkout) {
  const Scrubber scrubber(checkout, document.context);
  results::Fields::Members context(document.context.begin(), document.context.end());
  std::erase_if(context, [](const auto& member) { return IsHostKey(member.first); });
  document.context = results::Fields(std::move(context));
  scrubber.Scrub(document.context);
  for (results::Row& row : document.rows) {
    scrubber.ScrubName(row.name);
    scrubber.Scrub(row.message);
    scrubber.Scrub(row.fields);
  }
  for (results::Finding& finding : document.findings) scrubber.Scrub(finding.text);
}

}  // namespace clgauge::tracking

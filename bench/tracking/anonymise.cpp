#include "tracking/anonymise.h"

#include <algorithm>
#include <cstdlib>

#include <boost/algorithm/string/replace.hpp>

namespace clgauge::tracking {
namespace {

constexpr std::string_view kDelimiters = " \t\n\"'`=:,;()<>";

void ReplaceFolder(std::string& text, const std::string& folder, std::string_view stand_in) {
  // A name such as /app could as well be a part of a row's.
  if (std::ranges::count(folder, '/') > 1 || text.starts_with(folder))
    boost::replace_all(text, folder, stand_in);
}

bool StartsPath(std::string_view text, std::size_t slash) {
  const std::string_view before = text.substr(0, slash);
  return before.empty() || kDelimiters.find(before.back()) != std::string_view::npos ||
         before.ends_with("-I");
}

void DropFolders(std::string& text) {
  for (std::size_t slash = text.find('/'); slash != std::string::npos; slash = text.find('/', slash + 1)) {
    if (!StartsPath(text, slash) || text.compare(slash, 2, "//") == 0) continue;
    const std::size_t last_slash = text.rfind('/', text.find_first_of(kDelimiters, slash));
    if (last_slash > slash) text.replace(slash, last_slash - slash, "...");
  }
}

class Scrubber {
 public:
  explicit Scrubber(const std::filesystem::path& checkout) : checkout_(checkout) {
    if (const char* home = std::getenv("HOME"); home != nullptr && std::string_view(home).size() > 1)
      home_ = home;
  }

  void ReplaceKnownFolders(std::string& text) const {
    ReplaceFolder(text, checkout_, ".");
    if (!home_.empty()) ReplaceFolder(text, home_, "~");
  }

  void Scrub(std::string& text) const {
    ReplaceKnownFolders(text);
    DropFolders(text);
  }

  void Scrub(results::Fields& fields) const {
    results::Fields::Members members(fields.begin(), fields.end());
    for (auto& [key, value] : members) {
      if (auto* text = std::get_if<std::string>(&value)) Scrub(*text);
    }
    fields = results::Fields(std::move(members));
  }

 private:
  std::string checkout_;
  std::string home_;
};

}  // namespace

void EraseHostKeys(results::Fields& context) {
  for (const char* key : {"host_name", "hostname", "executable"}) context.Erase(key);
}

void Anonymise(results::Document& document, const std::filesystem::path& checkout) {
  EraseHostKeys(document.context);
  const Scrubber scrubber(checkout);
  scrubber.Scrub(document.context);
  for (results::Row& row : document.rows) {
    scrubber.ReplaceKnownFolders(row.name);  // and no more: two rows must not end up with one name
    scrubber.Scrub(row.message);
    scrubber.Scrub(row.fields);
  }
  for (results::Finding& finding : document.findings) scrubber.Scrub(finding.text);
}

}  // namespace clgauge::tracking

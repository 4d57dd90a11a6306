#include "tracking/git/repository.h"

#include <algorithm>
#include <map>
#include <regex>

#include "support/errors.h"
#include "support/files.h"
#include "support/text.h"
#include "tracking/git/git.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

// Lists the commits that `selection` names to git rev-list, parents first.
Command ListCommand(const fs::path& root, const std::vector<std::string>& selection) {
  std::vector<std::string> arguments{"rev-list", "--topo-order", "--reverse", "--format=%H%x00%s%x00%P"};
  arguments.insert(arguments.end(), selection.begin(), selection.end());
  arguments.emplace_back("--");
  return GitCommand(root, arguments);
}

std::vector<Commit> ParseList(std::string_view output) {
  std::vector<Commit> commits;
  for (const std::string& line : Split(output, '\n')) {
    const std::vector<std::string> fields = Split(line, '\0');
    if (fields.size() != 3) continue;
    commits.push_back({fields[0], OneLine(fields[1]), Split(fields[2], ' ')});
    std::erase(commits.back().parents, "");
  }
  return commits;
}

std::vector<Commit> List(const fs::path& root, const std::vector<std::string>& selection) {
  return ParseList(Git(ListCommand(root, selection)));
}

bool IsHash(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

std::string ShortHash(std::string_view hash) { return std::string(hash.substr(0, 7)); }

std::string Commit::Describe() const { return Trim(ShortHash(hash) + ' ' + subject); }

Repository Repository::Open(const fs::path& directory) try {
  return Repository(Git(directory, {"rev-parse", "--show-toplevel"}));
} catch (const UsageError& error) {
  throw UsageError("this needs a git repository: {}", error.what());
}

std::optional<Repository> Repository::Find(const fs::path& directory) try {
  return Open(directory);
} catch (const UsageError&) {
  return std::nullopt;
}

fs::path Repository::GitDirectory() const { return root_ / Git(root_, {"rev-parse", "--git-common-dir"}); }

std::string Repository::CommitUrl() const {
  // The host and the project, of https://user@host:port/project or of either form for SSH.
  static const std::regex form(
      R"((?:https?://(?:[^/]*@)?([\w.-]+(?::\d+)?)/|ssh://(?:[^/]*@)?([\w.-]+)(?::\d+)?/|[^/:]*@([\w.-]+):)([\w./~-]+?)(?:\.git)?/?)");
  constexpr std::size_t kLongest = 1000;  // std::regex recurses once for each character
  const std::string remote = TryGit(root_, {"config", "remote.origin.url"}).value_or("");
  std::smatch parts;
  if (remote.size() > kLongest || !std::regex_match(remote, parts, form)) return "";
  return parts.format("https://$1$2$3/$4/") +
         (parts.format("$1$2$3") == "bitbucket.org" ? "commits/" : "commit/");
}

std::optional<Commit> Repository::TryResolve(std::string_view revision) const {
  const std::optional<std::string> hash =
      TryGit(root_, {"rev-parse", "--verify", "--end-of-options", fmt::format("{}^{{commit}}", revision)});
  if (!hash || !IsHash(*hash)) return std::nullopt;
  return List(root_, {"--no-walk", *hash}).at(0);
}

Commit Repository::Resolve(std::string_view revision) const {
  if (const std::optional<Commit> commit = TryResolve(revision)) return *commit;
  const bool is_shallow = Git(root_, {"rev-parse", "--is-shallow-repository"}) == "true";
  throw UsageError("'{}' is not a commit in {}{}", revision, root_.string(),
                   is_shallow ? ", which is a shallow clone: fetch more of its history" : "");
}

std::vector<Commit> Repository::Range(std::string_view range) const {
  const std::size_t dots = range.find("..");
  if (dots == std::string_view::npos) return {Resolve(range)};
  if (range.find("...") == dots) throw UsageError("'{}': write a range with two dots, as A..B", range);
  const auto end = [this](std::string_view name) { return Resolve(name.empty() ? "HEAD" : name).hash; };
  return List(root_, {'^' + end(range.substr(0, dots)), end(range.substr(dots + 2))});
}

std::vector<Commit> Repository::Line(const Commit& ancestor, const Commit& descendant) const {
  std::map<std::string, Commit> between;
  for (const Commit& commit : List(root_, {"--ancestry-path", '^' + ancestor.hash, descendant.hash})) {
    between[commit.hash] = commit;
  }
  std::vector<Commit> line;
  const auto is_between = [&between](const std::string& hash) { return between.contains(hash); };
  for (std::string hash = descendant.hash; is_between(hash);) {
    const std::vector<std::string>& parents = line.emplace_back(between.at(hash)).parents;
    hash = *std::ranges::find_if(
        parents, [&](const auto& parent) { return parent == ancestor.hash || is_between(parent); });
  }
  std::ranges::reverse(line);
  return line;
}

std::vector<Commit> Repository::Ancestry(const std::vector<std::string>& hashes) const {
  std::string lines;
  for (const std::string& hash : hashes) {
    if (IsHash(hash)) lines += hash + '\n';
  }
  if (lines.empty()) return {};
  // A long history has more hashes than a command line takes.
  const ScratchDirectory scratch;
  ReplaceFile(scratch.path() / "hashes", lines);
  Command list = ListCommand(root_, {"--ignore-missing", "--stdin"});
  list.words.insert(list.words.begin(), {"sh", "-c", R"(exec "$@" <"$0")", scratch.path() / "hashes"});
  list.environment["GIT_NO_LAZY_FETCH"] = "1";  // or a partial clone asks its remote for each unknown one
  return ParseList(Git(list));
}

bool Repository::IsDirty(const fs::path& store) const {
  const std::string spared =
      store.empty() ? ""
                    : (fs::weakly_canonical(fs::absolute(store)).lexically_relative(root_) / "").string();
  const std::string status = Git(root_, {"status", "--porcelain", "-z", "--untracked-files=all"});
  return std::ranges::any_of(Split(status, '\0'), [&](const std::string& entry) {
    const bool is_new = entry.starts_with("?? ") || entry.starts_with("A  ");
    const bool is_spared = is_new && !spared.empty() && entry.substr(3).starts_with(spared);
    return !entry.empty() && !is_spared;
  });
}

}  // namespace clgauge::tracking

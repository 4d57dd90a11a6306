#include "tracking/git.h"

#include <algorithm>
#include <map>
#include <set>

#include "support/errors.h"
#include "support/text.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

Completed TryGit(const fs::path& directory, const std::vector<std::string>& arguments) {
  std::vector<std::string> words{"git", "--no-optional-locks", "-c", "core.hooksPath=/dev/null"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return RunCommand(OutsideGitHooks(words, directory));
}

// The commits that `selection` names to git rev-list, parents first.
std::vector<Commit> List(const fs::path& root, const std::vector<std::string>& selection) {
  std::vector<std::string> arguments{"rev-list", "--topo-order", "--reverse", "--format=%H%x00%s%x00%P"};
  arguments.insert(arguments.end(), selection.begin(), selection.end());
  arguments.emplace_back("--");
  std::vector<Commit> commits;
  for (const std::string& line : Split(Git(root, arguments), '\n')) {
    const std::vector<std::string> fields = Split(line, '\0');
    if (fields.size() == 3) commits.push_back({fields[0], OneLine(fields[1]), Split(fields[2], ' ')});
  }
  return commits;
}

bool IsFullHash(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

std::string ShortHash(std::string_view hash) { return std::string(hash.substr(0, 7)); }

std::string Commit::Describe() const { return Trim(ShortHash(hash) + ' ' + subject); }

Command OutsideGitHooks(const std::vector<std::string>& words, const fs::path& directory) {
  Command command{.words = {"env"}, .directory = directory};
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}) {
    command.words.insert(command.words.end(), {"-u", name});
  }
  command.words.insert(command.words.end(), words.begin(), words.end());
  return command;
}

std::string Git(const fs::path& directory, const std::vector<std::string>& arguments) {
  Completed git = TryGit(directory, arguments);
  if (!git.exit.ok()) throw UsageError("git {}: {}", git.exit.Describe(), OneLine(Trim(git.err)));
  return std::move(git.out);
}

Repository Repository::Open(const fs::path& directory) {
  const Completed git = TryGit(directory, {"rev-parse", "--show-toplevel"});
  if (!git.exit.ok()) throw UsageError("this needs a git repository: {}", OneLine(Trim(git.err)));
  return Repository(git.out.substr(0, git.out.size() - 1));
}

std::optional<Repository> Repository::Find(const fs::path& directory) {
  try {
    return Open(directory);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::optional<Commit> Repository::TryResolve(std::string_view revision) const {
  const Completed git =
      TryGit(root_, {"rev-parse", "--verify", "--end-of-options", fmt::format("{}^{{commit}}", revision)});
  const std::string hash = Trim(git.out);
  if (!git.exit.ok() || !IsFullHash(hash)) return std::nullopt;
  return List(root_, {"--no-walk", hash}).at(0);
}

Commit Repository::Resolve(std::string_view revision) const {
  if (const std::optional<Commit> commit = TryResolve(revision)) return *commit;
  throw UsageError("'{}' is not a commit in {}", revision, root_.string());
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

std::vector<Commit> Repository::InAncestryOrder(const std::vector<std::string>& hashes) const {
  std::set<std::string> wanted(hashes.begin(), hashes.end());
  std::erase_if(wanted, [](const std::string& hash) { return !IsFullHash(hash); });
  if (wanted.empty()) return {};
  std::vector<std::string> selection{"--ignore-missing"};
  selection.insert(selection.end(), wanted.begin(), wanted.end());
  std::vector<Commit> commits = List(root_, selection);
  std::erase_if(commits, [&](const Commit& commit) { return !wanted.contains(commit.hash); });
  return commits;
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

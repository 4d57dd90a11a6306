#include "tracking/git/checkout.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "support/errors.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tracking/git/git.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kSha256Digits = 64;

// Where the user has a repository or a submodule.
struct Source {
  fs::path tree;
  std::optional<fs::path> git_directory;  // nothing for a submodule that was never fetched
  std::string url;                        // empty if there is none
};

void Borrow(const fs::path& git_directory, const fs::path& tree) {
  ReplaceFile(tree / ".git/objects/info/alternates", (git_directory / "objects").string() + '\n');
  if (fs::exists(git_directory / "shallow"))
    ReplaceFile(tree / ".git/shallow", ReadFile(git_directory / "shallow"));
  // For builds that call git describe.
  const std::optional<std::string> tags =
      TryGit(tree, {"--git-dir", git_directory, "--work-tree=.", "for-each-ref",
                    "--format=%(objectname) %(refname)", "refs/tags"});
  if (tags && !tags->empty()) ReplaceFile(tree / ".git/packed-refs", *tags + '\n');

  // The user's remotes and credentials serve a partial clone and the submodules. What describes the user's
  // own working tree is overridden; `git config` would put that before the include.
  Git(tree, {"config", "include.path", git_directory / "config"});
  ReplaceFile(tree / ".git/config", ReadFile(tree / ".git/config") +
                                        "[core]\nbare = false\nsparseCheckout = false\nfsmonitor = false\n"
                                        "[gc]\nauto = 0\n[maintenance]\nauto = false\n");
}

void Initialise(const Source& source, const std::string& commit, const fs::path& tree) {
  fs::create_directories(tree);
  Git(tree, {"init", "--template=",
             commit.size() == kSha256Digits ? "--object-format=sha256" : "--object-format=sha1"});
  if (source.git_directory) Borrow(*source.git_directory, tree);
  // Relative URLs of submodules start from here.
  if (!TryGit(tree, {"config", "remote.origin.url"})) {
    Git(tree, {"config", "remote.origin.url", source.url.empty() ? source.tree.string() : source.url});
  }
}

void FetchIfMissing(const std::string& url, const std::string& commit, const fs::path& tree) {
  if (url.empty() || TryGit(tree, {"cat-file", "-e", commit})) return;
  // Not every server hands out a commit by its hash.
  if (TryGit(tree, {"fetch", "--no-tags", "--no-recurse-submodules", "--depth=1", "--", url, commit})) return;
  std::vector<std::string> fetch{"fetch", "--no-tags", "--no-recurse-submodules"};
  if (fs::exists(tree / ".git/shallow")) fetch.emplace_back("--unshallow");
  fetch.insert(fetch.end(), {"--", url, "+refs/*:refs/fetched/*"});
  Git(tree, fetch);
}

// The commit of each submodule in the index, by its path.
std::map<std::string, std::string> Submodules(const fs::path& tree) {
  std::map<std::string, std::string> commits;
  for (const std::string& entry : Split(Git(tree, {"ls-files", "--stage", "-z"}), '\0')) {
    if (entry.starts_with("160000 ")) commits[entry.substr(entry.find('\t') + 1)] = Split(entry, ' ')[1];
  }
  return commits;
}

std::optional<std::string> SubmoduleName(const fs::path& tree, const std::string& path) {
  constexpr std::string_view kPrefix = "submodule.";
  const std::string suffix = ".path\n" + path;
  for (const std::string& entry :
       Split(TryGit(tree, {"config", "-z", "-f", ".gitmodules", "--list"}).value_or(""), '\0')) {
    if (entry.starts_with(kPrefix) && entry.ends_with(suffix)) {
      return entry.substr(kPrefix.size(), entry.size() - kPrefix.size() - suffix.size());
    }
  }
  return std::nullopt;
}

// The user's own copy is preferred, since it needs no network.
Source SubmoduleSource(const Source& parent, const fs::path& parent_tree, const std::string& path) {
  Source source{.tree = parent.tree / path};
  if (const auto copy = Repository::Find(source.tree); copy && fs::equivalent(copy->root(), source.tree)) {
    source.git_directory = copy->GitDirectory();
  }
  const std::optional<std::string> name = SubmoduleName(parent_tree, path);
  if (!name || !TryGit(parent_tree, {"--literal-pathspecs", "submodule", "init", "--", path})) return source;
  source.url = TryGit(parent_tree, {"config", "submodule." + *name + ".url"}).value_or("");
  // Git keeps the repository of a submodule that has since been moved or removed.
  const fs::path kept = parent.git_directory.value_or("") / "modules" / *name;
  if (!source.git_directory && parent.git_directory && fs::exists(kept / "objects"))
    source.git_directory = kept;
  return source;
}

void CheckOutFrom(const Source& source, const std::string& commit, const fs::path& tree) {
  if (!fs::exists(tree / ".git")) Initialise(source, commit, tree);
  FetchIfMissing(source.url, commit, tree);
  const std::map<std::string, std::string> earlier = Submodules(tree);
  // Git leaves a removed submodule's files in place, where a build would find them.
  for (const auto& [path, pinned] : earlier) {
    const std::string entry = Git(tree, {"--literal-pathspecs", "ls-tree", commit, "--", path});
    if (!entry.starts_with("160000 ")) fs::remove_all(tree / path);
  }
  Git(tree, {"checkout", "--force", "--detach", "--no-recurse-submodules", commit});

  for (const auto& [path, pinned] : Submodules(tree)) {
    const Source submodule = SubmoduleSource(source, tree, path);
    try {
      CheckOutFrom(submodule, pinned, tree / path);
    } catch (const UsageError& error) {
      fs::remove_all(tree / path);
      if (submodule.git_directory) throw UsageError("the submodule {}: {}", path, error.what());
      fs::create_directories(tree / path);
      Warn(fmt::format("the submodule {} stays empty, as it is in your working tree: {}", OneLine(path),
                       error.what()));
    }
  }
}

bool IsInBuildFolder(const fs::path& root, const fs::path& file) {
  for (fs::path folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (fs::exists(root / folder / "CMakeCache.txt") || fs::exists(root / folder / "meson-private"))
      return true;
  }
  return file == "CMakeCache.txt" || *file.begin() == "CMakeFiles";
}

void CopyChange(const fs::path& from, const fs::path& to, bool is_untracked) {
  const fs::file_status status = fs::symlink_status(from);
  if (fs::is_directory(status) && fs::exists(from / ".git")) {
    CopyWorkingTree(Repository::Open(from), to);
  } else if (fs::is_symlink(status) || fs::is_regular_file(status)) {
    fs::create_directories(to.parent_path());
    fs::copy(from, to, fs::copy_options::copy_symlinks);
    // If it is an object file, make must find it older than the sources.
    if (is_untracked && fs::is_regular_file(status)) fs::last_write_time(to, fs::last_write_time(from));
  }
}

}  // namespace

void CopyWorkingTree(const Repository& source, const fs::path& tree,
                     const std::vector<fs::path>& products) try {
  if (const std::optional<Commit> head = source.TryResolve("HEAD")) CheckOut(source, head->hash, tree);
  std::map<fs::path, bool> changes;  // and whether each is untracked
  for (const std::string& entry :
       Split(Git(source.root(), {"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
                                 "--ignore-submodules=none"}),
             '\0')) {
    if (!entry.empty()) changes[entry.substr(3)] = entry.starts_with("??");
  }
  for (const auto& [path, is_untracked] : changes) {  // a folder comes before its files
    if (is_untracked && (std::ranges::count(products, path) > 0 || IsInBuildFolder(source.root(), path)))
      continue;
    // Where a link has replaced a folder, the folder's files are gone, and the link leads elsewhere.
    if (fs::weakly_canonical((tree / path).parent_path()) !=
        (fs::weakly_canonical(tree) / path).parent_path())
      continue;
    if (fs::exists(fs::symlink_status(tree / path))) fs::remove_all(tree / path);
    CopyChange(source.root() / path, tree / path, is_untracked);
  }
} catch (const fs::filesystem_error& error) {
  throw UsageError("cannot copy the working tree: {}", error.what());
}

void CheckOut(const Repository& source, const std::string& commit, const fs::path& tree) try {
  CheckOutFrom({.tree = source.root(), .git_directory = source.GitDirectory()}, commit, tree);
} catch (const fs::filesystem_error& error) {
  throw UsageError("{}", error.what());
}

}  // namespace clgauge::tracking

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clgauge::tracking {

struct Commit {
  std::string hash;
  std::string subject;
  std::vector<std::string> parents;

  std::string Describe() const;                                             // "1a2b3c4 Tile the transpose"
  bool IsResolved() const { return !subject.empty() || !parents.empty(); }  // by a repository that has it
  bool operator==(const Commit& other) const { return hash == other.hash; }
};

std::string ShortHash(std::string_view hash);

// The user's repository. Nothing here writes to it, not even a lock. Failures throw UsageError.
class Repository {
 public:
  // The repository whose working tree holds `directory`. Find() gives nothing if there is none, or no git.
  static std::optional<Repository> Find(const std::filesystem::path& directory = ".");
  static Repository Open(const std::filesystem::path& directory = ".");

  const std::filesystem::path& root() const { return root_; }

  // Where the objects, the refs and the configuration are, which all working trees share.
  std::filesystem::path GitDirectory() const;

  // The address of the remote's page for a commit, without the hash and without any credentials. Empty if the
  // remote is on no server.
  std::string CommitUrl() const;

  std::optional<Commit> TryResolve(std::string_view revision) const;
  Commit Resolve(std::string_view revision) const;

  // The commits of "A..B", parents first. A single revision is a range of that commit alone.
  std::vector<Commit> Range(std::string_view range) const;

  // The commits after `ancestor` up to `descendant`, oldest first, each a parent of the next. Takes first
  // parents where it can, so a merged branch is one step. Empty if `ancestor` is not one.
  std::vector<Commit> Line(const Commit& ancestor, const Commit& descendant) const;

  // Those of `hashes` that this repository has, and all their ancestors, parents first. A hash may be short.
  std::vector<Commit> Ancestry(const std::vector<std::string>& hashes) const;

  // Whether the working tree differs from HEAD. Untracked files count, unless they are under `store`.
  bool IsDirty(const std::filesystem::path& store = {}) const;

 private:
  explicit Repository(std::filesystem::path root) : root_(std::move(root)) {}

  std::filesystem::path root_;
};

}  // namespace clgauge::tracking

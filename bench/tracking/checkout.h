#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.h"
#include "support/files.h"
#include "tracking/git.h"

// The one place that turns a revision into an executable.
namespace clgauge::tracking {

inline constexpr std::string_view kWorkingTree = ".";

// How to make a project's benchmark. Both parts are relative to the root of a checkout.
struct Recipe {
  std::string command = "cmake -S . -B build && cmake --build build --target clgauge";  // for sh
  std::filesystem::path executable = "build/clgauge";

  bool operator==(const Recipe&) const = default;
};

// A revision does not build. The message ends with the last lines that the build wrote.
class BuildFailure : public UsageError {
 public:
  using UsageError::UsageError;
};

// A built benchmark. No later build disturbs it while a copy of this value lives.
struct Executable {
  std::filesystem::path program;
  std::filesystem::path directory;  // to run it in; empty for the current one
  std::shared_ptr<const ScratchDirectory> home;
};

// Builds commits in clones under the temporary folder, which the user's repository knows nothing of. A
// clone is used again once no Executable lives in it, so drop those that you are done with: the next build
// is then an incremental one.
class Builder {
 public:
  Builder(Repository repository, Recipe recipe);

  // Each of these throws BuildFailure.
  Executable Build(const Commit& commit);
  Executable BuildWorkingTree() const;          // in place
  Executable Build(std::string_view revision);  // a commit's name, or kWorkingTree

 private:
  std::shared_ptr<const ScratchDirectory> FreeClone();
  Executable BuildIn(const std::filesystem::path& tree, std::string_view name) const;

  Repository repository_;
  Recipe recipe_;
  std::vector<std::shared_ptr<const ScratchDirectory>> clones_;
};

}  // namespace clgauge::tracking

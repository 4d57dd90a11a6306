#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "support/errors.h"
#include "support/files.h"
#include "tracking/benchmark/process.h"
#include "tracking/git/repository.h"
#include "tracking/settings/settings.h"

// The one place that turns a revision into an executable.
namespace clgauge::tracking {

inline constexpr std::string_view kWorkingTree = ".";

// A revision cannot be checked out or built. The message ends with the last lines that the build wrote.
class UnbuildableRevision : public UsageError {
 public:
  using UsageError::UsageError;
};

// Whether this is a file that may be run.
bool IsExecutable(const std::filesystem::path& path);

// Builds commits in checkouts under the temporary folder, which the user's repository knows nothing of. A
// checkout is used again once no Executable lives in it, so drop those that you are done with: the next build
// is then an incremental one.
class Builder {
 public:
  Builder(Repository repository, Recipe recipe);

  // Each of these throws UnbuildableRevision.
  Executable Build(const Commit& commit);
  Executable BuildWorkingTree() const;  // in place

  // Built as a commit is, so that no setting in the user's own build folder can tell the two apart.
  Executable BuildCopyOfWorkingTree() const;

 private:
  std::shared_ptr<const ScratchDirectory> FreeCheckout();
  Executable BuildIn(const std::filesystem::path& tree, std::string_view name) const;

  Repository repository_;
  Recipe recipe_;
  std::vector<std::shared_ptr<const ScratchDirectory>> checkouts_;
};

}  // namespace clgauge::tracking

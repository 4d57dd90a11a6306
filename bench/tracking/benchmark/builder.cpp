#include "tracking/benchmark/builder.h"

#include <cstdlib>
#include <thread>
#include <utility>

#include <unistd.h>

#include "support/terminal.h"
#include "tracking/git/checkout.h"
#include "tracking/git/git.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

void RunBuild(const Recipe& recipe, const fs::path& tree, std::string_view name) {
  ShowProgress(fmt::format("Building {}", name));
  Command command = OutsideGitHooks({"sh", "-c", "exec 2>&1; " + recipe.command}, tree);
  command.environment["CCACHE_BASEDIR"] = tree;  // lets ccache serve one checkout from another's objects
  if (std::getenv("CMAKE_BUILD_PARALLEL_LEVEL") == nullptr) {
    command.environment["CMAKE_BUILD_PARALLEL_LEVEL"] = std::to_string(std::thread::hardware_concurrency());
  }
  const Completed build = RunCommand(command, recipe.timeout_seconds);
  ClearProgress();
  if (!build.exit.ok()) {
    throw UnbuildableRevision("the build of {} {}{}", name, build.exit.Describe(),
                              LastLines(build.out + build.err));
  }
}

}  // namespace

bool IsExecutable(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable) && access(path.c_str(), X_OK) == 0;
}

Builder::Builder(Repository repository, Recipe recipe)
    : repository_(std::move(repository)), recipe_(std::move(recipe)) {}

Executable Builder::Build(const Commit& commit) {
  const std::shared_ptr<const ScratchDirectory> checkout = FreeCheckout();
  const fs::path& tree = checkout->path();
  std::error_code absent;
  // Or the last commit's might pass for this one's.
  if (!recipe_.executable.empty()) fs::remove(tree / recipe_.executable, absent);
  try {
    CheckOut(repository_, commit.hash, tree);
  } catch (const UsageError& error) {
    throw UnbuildableRevision("cannot check out {}: {}", commit.Describe(), error.what());
  }
  Executable built = BuildIn(tree, commit.Describe());
  built.home = checkout;
  return built;
}

Executable Builder::BuildWorkingTree() const { return BuildIn(repository_.root(), "the working tree"); }

std::shared_ptr<const ScratchDirectory> Builder::FreeCheckout() {
  for (const auto& checkout : checkouts_) {
    if (checkout.use_count() == 1) return checkout;
  }
  return checkouts_.emplace_back(std::make_shared<const ScratchDirectory>());
}

Executable Builder::BuildIn(const fs::path& tree, std::string_view name) const {
  if (!recipe_.command.empty()) RunBuild(recipe_, tree, name);
  Executable built{.directory = tree, .checkout = tree, .is_profiled = recipe_.is_profiled};
  if (!recipe_.executable.empty()) {
    built.program = tree / recipe_.executable;
    if (!IsExecutable(built.program)) {
      throw UnbuildableRevision(
          "{} has no executable {}{}", name, recipe_.executable.string(),
          recipe_.command.empty() ? ": say how to make it, with --build COMMAND" : " after its build");
    }
  }
  // The user names a kernel's description from the current folder.
  if (recipe_.RunsClgauge()) {
    built.directory /= fs::current_path().lexically_relative(repository_.root());
    std::error_code found_when_run;
    fs::create_directories(built.directory, found_when_run);
  }
  return built;
}

}  // namespace clgauge::tracking

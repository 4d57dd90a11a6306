#include "tracking/benchmark/builder.h"

#include <cstdlib>
#include <thread>
#include <utility>

#include <unistd.h>

#include "support/terminal.h"
#include "support/text.h"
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

// The command's words, if its program is in the tree or else on PATH.
std::optional<std::vector<std::string>> FindCommand(const std::string& executable, const fs::path& tree) {
  std::vector<std::string> words = WordsOf(executable, tree);
  const fs::path program = (tree / words.front()).lexically_normal();
  if (IsExecutable(program)) {
    words.front() = program;
    return words;
  }
  if (words.front().find('/') != std::string::npos || fs::exists(program)) return std::nullopt;
  words.front() = FindProgram(words.front());
  if (words.front().empty()) return std::nullopt;
  if (words.size() == 1)
    Tell(fmt::format("The checkout has no {}, so {} is run.", program.filename().string(), words.front()));
  return words;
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
  for (const std::string& executable : recipe_.executables) {
    const fs::path program = fs::path(WordsOf(executable, tree).front()).lexically_normal();
    if (program.is_relative() && *program.begin() != "..") fs::remove(tree / program, absent);
  }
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

Executable Builder::BuildCopyOfWorkingTree() const {
  if (recipe_.command.empty()) return BuildWorkingTree();
  const auto checkout = std::make_shared<const ScratchDirectory>();
  std::vector<fs::path> products;
  products.reserve(recipe_.executables.size());
  for (const std::string& executable : recipe_.executables)
    products.push_back(fs::path(WordsOf(executable, repository_.root()).front()).lexically_normal());
  CopyWorkingTree(repository_, checkout->path(), products);
  Executable built = BuildIn(checkout->path(), "the working tree");
  built.home = checkout;
  return built;
}

std::shared_ptr<const ScratchDirectory> Builder::FreeCheckout() {
  for (const auto& checkout : checkouts_) {
    if (checkout.use_count() == 1) return checkout;
  }
  return checkouts_.emplace_back(std::make_shared<const ScratchDirectory>());
}

Executable Builder::BuildIn(const fs::path& tree, std::string_view name) const {
  if (!recipe_.command.empty()) RunBuild(recipe_, tree, name);
  Executable built{.directory = tree, .checkout = tree, .is_profiled = recipe_.is_profiled};
  std::vector<std::string> missing;
  for (const std::string& executable : recipe_.executables) {
    if (const auto command = FindCommand(executable, tree)) {
      built.commands.push_back(*command);
    } else {
      missing.push_back(executable);
    }
  }
  if (!missing.empty()) {
    const std::string lack = fmt::format(
        "{} has no executable {}{}", name, Listed(missing),
        recipe_.command.empty() ? ": say how to make it, with --build COMMAND" : " after its build");
    if (built.commands.empty()) throw UnbuildableRevision("{}", lack);
    Warn(lack);  // one of several may have come or gone, and its rows with it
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

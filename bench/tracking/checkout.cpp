#include "tracking/checkout.h"

#include <cstdlib>
#include <thread>

#include <unistd.h>

#include "support/terminal.h"
#include "support/text.h"
#include "tracking/last_lines.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

// Submodules come from the user's own copies where there are any, which needs no network.
void UpdateSubmodules(const fs::path& clone, const fs::path& origin) {
  if (!fs::exists(clone / ".gitmodules")) return;
  Git(clone, {"submodule", "init"});
  for (const std::string& entry : Split(Git(clone, {"config", "-z", "-f", ".gitmodules", "--list"}), '\0')) {
    constexpr std::string_view kPathKey = ".path\n";
    const std::size_t key = entry.find(kPathKey);
    if (key == std::string::npos) continue;
    const fs::path copy = origin / entry.substr(key + kPathKey.size());
    if (fs::exists(copy / ".git")) Git(clone, {"config", entry.substr(0, key) + ".url", copy});
  }
  Git(clone, {"-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive", "--force"});
}

Environment BuildEnvironment(const fs::path& tree) {
  Environment environment{{"CCACHE_BASEDIR", tree}};  // lets ccache serve one clone from another's objects
  if (std::getenv("CMAKE_BUILD_PARALLEL_LEVEL") == nullptr) {
    environment["CMAKE_BUILD_PARALLEL_LEVEL"] = std::to_string(std::thread::hardware_concurrency());
  }
  return environment;
}

Executable CopyOf(const fs::path& program) {
  const auto home = std::make_shared<const ScratchDirectory>();
  const fs::path copy = home->path() / program.filename();
  fs::copy_file(program, copy);
  return {.program = copy, .home = home};
}

}  // namespace

Builder::Builder(Repository repository, Recipe recipe)
    : repository_(std::move(repository)), recipe_(std::move(recipe)) {
  recipe_.executable = recipe_.executable.lexically_normal();
  if (!recipe_.executable.has_filename() || recipe_.executable.is_absolute() ||
      *recipe_.executable.begin() == "..") {
    throw UsageError("--exe: '{}' is not a file's path within a checkout", recipe_.executable.string());
  }
  if (recipe_ == Recipe() && !fs::exists(repository_.root() / "bench/tracking/checkout.h")) {
    throw UsageError("{} is not clgauge's repository: say how to build it, with --build COMMAND --exe PATH",
                     repository_.root().string());
  }
}

Executable Builder::Build(const Commit& commit) {
  const std::shared_ptr<const ScratchDirectory> clone = FreeClone();
  const fs::path& tree = clone->path();
  std::error_code absent;
  fs::remove(tree / recipe_.executable, absent);  // or the last commit's might pass for this one's
  // The clone shares the user's objects, unless that repository is shallow.
  Git(tree, {"fetch", "--update-shallow", "--no-tags", "--no-recurse-submodules", "origin", commit.hash});
  Git(tree, {"checkout", "--force", "--detach", commit.hash});
  UpdateSubmodules(tree, repository_.root());

  Executable built = BuildIn(tree, commit.Describe());
  if (!built.home) built.home = clone;
  return built;
}

Executable Builder::BuildWorkingTree() const { return BuildIn(repository_.root(), "the working tree"); }

Executable Builder::Build(std::string_view revision) {
  return revision == kWorkingTree ? BuildWorkingTree() : Build(repository_.Resolve(revision));
}

std::shared_ptr<const ScratchDirectory> Builder::FreeClone() {
  for (const auto& clone : clones_) {
    if (clone.use_count() == 1) return clone;
  }
  const auto clone = std::make_shared<const ScratchDirectory>();
  Git(clone->path(), {"clone", "--shared", "--no-checkout", "--origin=origin", repository_.root(), "."});
  return clones_.emplace_back(clone);
}

Executable Builder::BuildIn(const fs::path& tree, std::string_view name) const {
  ShowProgress(fmt::format("Building {}", name));
  Command command = OutsideGitHooks({"sh", "-c", "exec 2>&1; " + recipe_.command}, tree);
  command.environment = BuildEnvironment(tree);
  const Completed build = RunCommand(command);
  ClearProgress();
  if (!build.exit.ok()) {
    throw BuildFailure("the build of {} {}{}", name, build.exit.Describe(), LastLines(build.out + build.err));
  }
  const fs::path program = tree / recipe_.executable;
  if (!fs::is_regular_file(program) || access(program.c_str(), X_OK) != 0) {
    throw BuildFailure("the build of {} made no executable {}", name, recipe_.executable.string());
  }
  // clgauge is one file. Another project's program may load libraries and data from its checkout.
  if (recipe_.executable == Recipe().executable) return CopyOf(program);
  return {.program = program, .directory = tree};
}

}  // namespace clgauge::tracking

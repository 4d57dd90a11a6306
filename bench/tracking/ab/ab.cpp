#include "tracking/ab/ab.h"

#include <optional>
#include <variant>

#include "support/files.h"
#include "support/terminal.h"
#include "tracking/ab/paired_runs.h"
#include "tracking/benchmark/builder.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

struct WorkingTree {};
using Side = std::variant<WorkingTree, Commit, fs::path>;

// A revision goes before a file, since a project's program may well be called main.
Side ParseSide(const std::string& text, const Project& project) {
  if (text == kWorkingTree) return WorkingTree();
  const std::optional<Repository>& repository = project.FindRepository();
  if (const std::optional<Commit> commit = repository ? repository->TryResolve(text) : std::nullopt) {
    if (IsExecutable(text)) Note(fmt::format("Taking {0} for the revision. For the file, write ./{0}", text));
    return *commit;
  }
  if (IsExecutable(text)) return fs::absolute(text);
  if (text.ends_with(".json"))
    throw UsageError("{} is not an executable; for results, use `clgauge compare`", text);
  try {
    return project.RequireRepository().Resolve(text);
  } catch (const UsageError& error) {
    throw UsageError("'{}' is not an executable file, and {}", text, error.what());
  }
}

void RequireUntouchedByBuild(const Side& side, const Side& other, const Project& project) {
  const auto* file = std::get_if<fs::path>(&side);
  if (file == nullptr || !std::holds_alternative<WorkingTree>(other)) return;
  const Recipe recipe = project.RequireRecipe();
  if (recipe.command.empty()) return;
  const fs::path root = project.RequireRepository().root();
  for (const std::string& executable : recipe.executables)
    RequireDistinct(root / WordsOf(executable, root).front(), {*file});
}

}  // namespace

Comparison CompareLive(const std::string& old_side, const std::string& new_side, const Project& project) {
  const PairingOptions options = PairingOptions::Of(project);
  const Side before = ParseSide(old_side, project);
  const Side after = ParseSide(new_side, project);
  RequireUntouchedByBuild(before, after, project);
  RequireUntouchedByBuild(after, before, project);

  std::optional<Builder> builder;
  const auto prepare = [&](const Side& side, const Side& other) {
    if (const auto* file = std::get_if<fs::path>(&side)) {
      return ContenderOf({.commands = {{file->string()}}, .is_profiled = project.is_profiled()});
    }
    if (!builder) builder.emplace(project.RequireRepository(), project.RequireRecipe());
    if (const auto* commit = std::get_if<Commit>(&side)) return ContenderOf(builder->Build(*commit));
    return ContenderOf(std::holds_alternative<Commit>(other) ? builder->BuildCopyOfWorkingTree()
                                                             : builder->BuildWorkingTree());
  };
  const Contender old_contender = prepare(before, after);
  return CompareInPairs(old_contender, prepare(after, before), options);
}

}  // namespace clgauge::tracking

#include "tracking/settings/settings.h"

#include <algorithm>
#include <utility>

#include "support/errors.h"
#include "support/files.h"
#include "support/joined.h"
#include "tracking/settings/settings_file.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

// Rewrites the paths of clgauge's own options, which start from `base`. One within the repository becomes
// relative to the current folder, so that it leads to each revision's own file. Any other becomes absolute.
std::vector<std::string> Anchored(std::vector<std::string> flags, const fs::path& base,
                                  const fs::path& root) {
  const auto anchored = [&](const std::string& text) {
    const fs::path given = base / text;
    const fs::path path = fs::weakly_canonical(given.parent_path()) / given.filename();
    const bool is_inside = *path.lexically_relative(root).begin() != "..";
    return (is_inside ? path.lexically_relative(fs::current_path()) : path).string();
  };
  for (std::size_t i = 0; i < flags.size(); ++i) {
    for (const std::string option : {"--kernel", "--kernel-dir"}) {
      if (flags[i] == option && i + 1 < flags.size()) flags[i + 1] = anchored(flags[i + 1]);
      if (flags[i].starts_with(option + '='))
        flags[i] = option + '=' + anchored(flags[i].substr(option.size() + 1));
    }
  }
  return flags;
}

bool NamesKernel(const std::vector<std::string>& flags) {
  return std::ranges::any_of(
      flags, [](const std::string& flag) { return flag == "--kernel" || flag.starts_with("--kernel="); });
}

bool IsClgaugesOwn(const Repository& repository) {
  const fs::path file = repository.root() / "CMakeLists.txt";
  return fs::is_regular_file(file) && ReadFile(file).find("project(clgauge ") != std::string::npos;
}

template <typename T>
void FillIn(T& value, const T& fallback) {
  if (value == T()) value = fallback;
}

}  // namespace

Project::Project(Settings given, std::optional<Repository> repository)
    : given_(std::move(given)), repository_(std::move(repository)), settings_(given_) {
  const fs::path root = Root();
  Settings file = fs::exists(SettingsFile()) ? ReadSettings(fs::proximate(SettingsFile())) : Settings();
  FillIn(file.timeout_seconds, kDefaultTimeoutSeconds);
  FillIn(file.budget_seconds, kDefaultBudgetSeconds);
  FillIn(file.store, fs::path("results/history"));

  FillIn(settings_.build, file.build);
  FillIn(settings_.exe, file.exe);
  FillIn(settings_.profile, file.profile);
  FillIn(settings_.timeout_seconds, file.timeout_seconds);
  FillIn(settings_.budget_seconds, file.budget_seconds);
  FillIn(settings_.threshold, file.threshold);
  FillIn(settings_.store, fs::proximate(root / file.store));
  settings_.flags = Joined({file.flags, given_.flags});
  if (const std::optional<Recipe> recipe = FindRecipe(); recipe && recipe->RunsClgauge()) {
    settings_.flags =
        Joined({Anchored(file.flags, root, root), Anchored(given_.flags, fs::current_path(), root)});
  }

  if (!settings_.threshold.empty()) rules_.threshold = ParseThreshold(settings_.threshold);
  for (const std::string& pattern : Joined({file.ignore, given_.ignore}))
    rules_.ignored.emplace_back(pattern);
}

fs::path Project::Root() const { return repository_ ? repository_->root() : fs::current_path(); }

std::optional<Recipe> Project::FindRecipe() const {
  if (!repository_) return std::nullopt;
  Recipe recipe{settings_.build, settings_.exe.lexically_normal(), settings_.profile,
                settings_.timeout_seconds};
  if (!recipe.executable.empty() && !recipe.command.empty()) return recipe;
  if (IsClgaugesOwn(*repository_)) {
    FillIn(recipe.command, std::string("cmake -S . -B build && cmake --build build --target clgauge"));
  } else if (recipe.executable.empty() && !recipe.is_profiled && NamesKernel(settings_.flags)) {
    return recipe;
  }
  if (recipe.command.empty() && recipe.executable.empty()) return std::nullopt;
  FillIn(recipe.executable, fs::path("build/clgauge"));
  return recipe;
}

Repository Project::RequireRepository() const { return repository_ ? *repository_ : Repository::Open(); }

Recipe Project::RequireRecipe() const {
  const std::optional<Recipe> recipe = FindRecipe();
  if (!recipe) {
    throw UsageError(
        "say what to measure in {}: --build COMMAND --exe PATH for a program, or -- --kernel FILE for a "
        "kernel. {} there can hold either.",
        RequireRepository().root().string(), kSettingsFile);
  }
  const fs::path& path = recipe->executable;
  if (!path.empty() && (!path.has_filename() || path.is_absolute() || *path.begin() == "..")) {
    throw UsageError("--exe: '{}' is not a file's path within a checkout", path.string());
  }
  return *recipe;
}

}  // namespace clgauge::tracking

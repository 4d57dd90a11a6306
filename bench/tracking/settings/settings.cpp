#include "tracking/settings/settings.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <boost/tokenizer.hpp>

#include "support/errors.h"
#include "support/files.h"
#include "support/joined.h"
#include "support/text.h"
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

Rules RulesOf(const Settings& file, const Settings& given) {
  Rules rules{.renamed = file.renamed, .allows_removed = given.allow_removed || file.allow_removed};
  const std::string& threshold = given.threshold.empty() ? file.threshold : given.threshold;
  if (!threshold.empty()) rules.threshold = ParseThreshold(threshold);
  for (const std::string& pattern : Joined({file.ignore, given.ignore})) rules.ignored.emplace_back(pattern);
  std::map<std::string, bool> is_worse_if_lower;
  for (const Settings* settings : {&file, &given}) {
    for (const std::string& key : settings->worse_if_higher) is_worse_if_lower[key] = false;
    for (const std::string& key : settings->worse_if_lower) {
      if (key == "real_time" || key == "cpu_time" || std::ranges::count(settings->worse_if_higher, key) > 0)
        throw UsageError("{} is worse if it is higher, so it cannot be worse if it is lower", key);
      is_worse_if_lower[key] = true;
    }
  }
  for (const auto& [key, is_lower] : is_worse_if_lower) {
    if (!key.empty() && key != "real_time") rules.metrics.push_back({key, is_lower});
  }
  return rules;
}

}  // namespace

bool Recipe::RunsClgauge() const {
  return !is_profiled && std::ranges::all_of(executables, [](const std::string& path) {
    return fs::path(path).filename() == "clgauge";
  });
}

std::vector<std::string> WordsOf(const std::string& executable, const fs::path& tree) try {
  std::error_code absent;
  if (fs::is_regular_file(tree / executable, absent)) return {executable};
  const boost::tokenizer words(executable, boost::escaped_list_separator<char>("\\", " \t", "\"'"));
  std::vector<std::string> kept;
  std::ranges::copy_if(words, std::back_inserter(kept),
                       [](const std::string& word) { return !word.empty(); });
  if (kept.empty()) throw UsageError("--exe is empty");
  return kept;
} catch (const boost::escaped_list_error& error) {
  throw UsageError("--exe '{}': {}", executable, error.what());
}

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
  FillIn(settings_.store, fs::proximate(root / file.store));
  settings_.flags = Joined({file.flags, given_.flags});
  if (const std::optional<Recipe> recipe = FindRecipe(); recipe && recipe->RunsClgauge()) {
    settings_.flags =
        Joined({Anchored(file.flags, root, root), Anchored(given_.flags, fs::current_path(), root)});
  }
  rules_ = RulesOf(file, given_);
}

fs::path Project::Root() const { return repository_ ? repository_->root() : fs::current_path(); }

std::optional<Recipe> Project::FindRecipe() const {
  if (!repository_) return std::nullopt;
  Recipe recipe{settings_.build, settings_.exe, settings_.profile, settings_.timeout_seconds};
  if (!recipe.executables.empty() && !recipe.command.empty()) return recipe;
  if (IsClgaugesOwn(*repository_)) {
    FillIn(recipe.command, std::string("cmake -S . -B build && cmake --build build --target clgauge"));
  } else if (recipe.executables.empty() &&
             (recipe.is_profiled ? !settings_.flags.empty() : NamesKernel(settings_.flags))) {
    return recipe;
  }
  if (recipe.command.empty() && recipe.executables.empty()) return std::nullopt;
  FillIn(recipe.executables, {"build/clgauge"});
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
  // A program outside the checkouts, such as an interpreter, is the same on both sides.
  for (const std::string& executable : recipe->executables) {
    const fs::path path = fs::path(WordsOf(executable, Root()).front()).lexically_normal();
    const bool is_in_working_tree = path.is_absolute() && *path.lexically_relative(Root()).begin() != "..";
    if (!path.has_filename() || is_in_working_tree || *path.begin() == "..")
      throw UsageError("--exe: '{}' is not a file's path from the root of a checkout", path.string());
  }
  return *recipe;
}

}  // namespace clgauge::tracking

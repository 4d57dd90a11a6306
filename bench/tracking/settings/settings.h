#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tracking/git/repository.h"
#include "tracking/settings/rules.h"

namespace clgauge::tracking {

inline constexpr std::string_view kSettingsFile = "clgauge.toml";
inline constexpr double kDefaultBudgetSeconds = 120;
inline constexpr double kDefaultTimeoutSeconds = 3600;

// The options that the tracking commands share. Whatever is empty or zero was not given.
struct Settings {
  std::string build;
  std::vector<std::string> exe;
  bool profile = false;
  std::vector<std::string> flags;
  double timeout_seconds = 0;
  double budget_seconds = 0;
  std::string threshold;
  std::vector<std::string> ignore;
  std::vector<std::string> worse_if_higher;
  std::vector<std::string> worse_if_lower;
  std::map<std::string, std::string> renamed;
  bool allow_removed = false;
  std::filesystem::path store;
};

// How to make a project's benchmark in a checkout.
struct Recipe {
  std::string command;  // for sh, at the root; empty if there is nothing to build
  // Each is a path from the root, or a command with its arguments. Without any, the flags are for this
  // clgauge itself, or are the command to profile.
  std::vector<std::string> executables;
  bool is_profiled = false;  // it is any OpenCL program, to be run under `clgauge profile`
  double timeout_seconds = kDefaultTimeoutSeconds;  // for one build, and for one recorded run

  bool RunsClgauge() const;
};

// The words of one of a recipe's executables, which quotes and backslashes can hold together. A file in
// `tree` is one word, whatever its name.
std::vector<std::string> WordsOf(const std::string& executable, const std::filesystem::path& tree);

// The repository that a command runs in, if any, and the settings in force there: those that were given, then
// those of clgauge.toml at its root, then the defaults.
class Project {
 public:
  // Throws UsageError for a bad setting.
  explicit Project(Settings given, std::optional<Repository> repository = Repository::Find());

  std::filesystem::path SettingsFile() const { return Root() / kSettingsFile; }  // which need not exist
  const Settings& given() const { return given_; }
  const Rules& rules() const { return rules_; }
  double budget_seconds() const { return settings_.budget_seconds; }
  bool is_profiled() const { return settings_.profile; }
  const std::filesystem::path& store() const { return settings_.store; }

  // For the benchmark. The paths among clgauge's own lead into whichever checkout it runs in.
  const std::vector<std::string>& flags() const { return settings_.flags; }

  const std::optional<Repository>& FindRepository() const { return repository_; }
  std::optional<Recipe> FindRecipe() const;

  // These throw UsageError, which says what to do, where the two above give nothing.
  Repository RequireRepository() const;
  Recipe RequireRecipe() const;

 private:
  std::filesystem::path Root() const;

  Settings given_;
  std::optional<Repository> repository_;
  Settings settings_;
  Rules rules_;
};

}  // namespace clgauge::tracking

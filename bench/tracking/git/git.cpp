#include "tracking/git/git.h"

#include "support/errors.h"
#include "support/text.h"

namespace clgauge::tracking {

namespace fs = std::filesystem;

Command OutsideGitHooks(const std::vector<std::string>& words, const fs::path& directory) {
  Command command{.words = {"env"}, .directory = directory, .environment = {{"GIT_TERMINAL_PROMPT", "0"}}};
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}) {
    command.words.insert(command.words.end(), {"-u", name});
  }
  command.words.insert(command.words.end(), words.begin(), words.end());
  return command;
}

Command GitCommand(const fs::path& directory, const std::vector<std::string>& arguments) {
  std::vector<std::string> words{"git", "--no-optional-locks", "-c", "core.hooksPath=/dev/null"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return OutsideGitHooks(words, directory);
}

std::string Git(const Command& command) {
  Completed git = RunCommand(command);
  if (!git.exit.ok()) throw UsageError("git {}: {}", git.exit.Describe(), OneLine(Trim(git.err)));
  if (git.out.ends_with('\n')) git.out.pop_back();
  return std::move(git.out);
}

std::string Git(const fs::path& directory, const std::vector<std::string>& arguments) {
  return Git(GitCommand(directory, arguments));
}

std::optional<std::string> TryGit(const fs::path& directory, const std::vector<std::string>& arguments) try {
  return Git(directory, arguments);
} catch (const UsageError&) {
  return std::nullopt;
}

}  // namespace clgauge::tracking

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "support/process.h"

// The one place that starts git.
namespace clgauge::tracking {

// A command to run in `directory`, without the variables by which a git hook would lead it elsewhere. If it
// calls git, that fails where it would ask for a password.
Command OutsideGitHooks(const std::vector<std::string>& words, const std::filesystem::path& directory);

// The command that runs git in `directory`, with no hooks and no optional locks.
Command GitCommand(const std::filesystem::path& directory, const std::vector<std::string>& arguments);

// Each returns git's output without its last newline. On a failure, Git() throws UsageError with git's
// message.
std::string Git(const Command& command);
std::string Git(const std::filesystem::path& directory, const std::vector<std::string>& arguments);
std::optional<std::string> TryGit(const std::filesystem::path& directory,
                                  const std::vector<std::string>& arguments);

}  // namespace clgauge::tracking

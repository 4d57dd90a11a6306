#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"
#include "support/text.h"
#include "tracking/git/git.h"
#include "tracking/git/repository.h"

namespace clgauge::test {

// A new git repository, on the branch main.
class ScratchRepository {
 public:
  ScratchRepository() { Git({"init", "--initial-branch=main"}); }

  const std::filesystem::path& path() const { return folder_.path(); }
  tracking::Repository Open() const { return tracking::Repository::Open(path()); }

  std::string Git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"-c", "user.name=Test", "-c", "user.email=test@example.invalid",
                                         "-c", "commit.gpgSign=false"});
    return Trim(tracking::Git(path(), arguments));
  }

  // A file that starts with "#!" becomes executable.
  void Write(const std::filesystem::path& name, std::string_view content) const {
    namespace fs = std::filesystem;
    fs::create_directories((path() / name).parent_path());
    ReplaceFile(path() / name, content);
    if (content.starts_with("#!")) fs::permissions(path() / name, fs::perms::owner_all);
  }

  tracking::Commit CommitAll(const std::string& subject) const {
    Git({"add", "--all"});
    Git({"commit", "--allow-empty", "-m", subject});
    return {.hash = Git({"rev-parse", "HEAD"}), .subject = subject};
  }

 private:
  ScratchDirectory folder_;
};

}  // namespace clgauge::test

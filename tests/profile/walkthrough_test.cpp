#include <filesystem>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include "support/files.h"
#include "support/text.h"
#include "tests/common/program.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;

// The lines of the page's sh blocks, with small sizes and a short search.
std::string CommandsOf(const std::string& page) {
  std::string script;
  bool is_command = false;
  for (std::string line : Split(page, '\n')) {
    if (line.starts_with("```")) is_command = line == "```sh";
    if (!is_command || line.starts_with("```")) continue;
    for (const auto& [large, small] :
         {std::pair<std::string, std::string>{"384 20", "64 2"}, {"--budget 30", "--budget 1"}}) {
      if (line.find(large) != std::string::npos) line.replace(line.find(large), large.size(), small);
    }
    // A gate's status 1 is a verdict on speed, which a loaded machine may give.
    script += line + (line.starts_with("clgauge ab") ? " || test $? = 1\n" : "\n");
  }
  return script;
}

TEST(Walkthrough, RunsAsThePageHasIt) {
  const ScratchDirectory scratch;
  fs::create_directory_symlink(SourcePath() / "docs", scratch.path() / "docs");
  const std::string script = "PATH=$0:$PATH\n" + CommandsOf(ReadFile(SourcePath() / "docs/walkthrough.md"));
  const Completed run = RunCommand({{"sh", "-exc", script, ProgramPath().parent_path()},
                                    scratch.path(),
                                    {{"CLGAUGE_NO_CEILINGS", "1"},
                                     {"GIT_CONFIG_GLOBAL", "/dev/null"},
                                     {"GIT_AUTHOR_NAME", "test"},
                                     {"GIT_COMMITTER_NAME", "test"},
                                     {"EMAIL", "test@example.org"}}});
  ASSERT_TRUE(run.exit.ok()) << run.out << run.err;
  for (const char* file : {"kernels/dense.toml", "tuned/dense.toml", "tuned/dense.patch"}) {
    EXPECT_TRUE(fs::exists(scratch.path() / "network" / file)) << file;
  }
}

}  // namespace
}  // namespace clgauge::test

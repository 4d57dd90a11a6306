// The commands of the README and of the walk-through work as they are typed.
#include <filesystem>
#include <string>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <gtest/gtest.h>

#include "support/files.h"
#include "support/text.h"
#include "tests/common/program.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;

// The lines of the page's sh blocks, with small sizes and short searches, but for the scripts that build.
std::string CommandsOf(const std::string& page) {
  std::string script;
  bool is_command = false;
  for (std::string line : Split(page, '\n')) {
    if (line.starts_with("```")) is_command = line == "```sh";
    if (!is_command || line.starts_with("```") || line.starts_with("scripts/")) continue;
    line = line.substr(0, line.find(" #"));
    for (const auto& [large, small] :
         {std::pair{"384 20", "64 2"},
          {"500 20", "70 2"},
          {"--budget 30", "--budget 1"},
          {"clgauge diagnose", "clgauge diagnose --budget 1"},
          {"n=2048", "n=256"},
          {"clgauge --quick", "clgauge --quick --benchmark_filter=^launch/batched"}}) {
      boost::replace_all(line, large, small);
    }
    // A gate's status 1 is a verdict on speed, which a loaded machine may give.
    const bool is_gate = line.starts_with("clgauge ab") || line.starts_with("clgauge compare");
    script += line + (is_gate ? " || test $? = 1\n" : "\n");
  }
  return script;
}

class Manual : public testing::TestWithParam<std::string> {};

TEST_P(Manual, RunsAsThePageHasIt) {
  const ScratchDirectory checkout;
  fs::create_directory_symlink(SourcePath() / "docs", checkout.path() / "docs");
  fs::create_directory_symlink(SourcePath() / "results", checkout.path() / "results");
  fs::create_directory_symlink(ProgramPath().parent_path(), checkout.path() / "build");
  const Completed run = RunCommand({{"sh", "-exc", CommandsOf(ReadFile(SourcePath() / GetParam()))},
                                    checkout.path(),
                                    {{"CLGAUGE_NO_CEILINGS", "1"},
                                     {"GIT_CONFIG_GLOBAL", "/dev/null"},
                                     {"GIT_AUTHOR_NAME", "test"},
                                     {"GIT_COMMITTER_NAME", "test"},
                                     {"EMAIL", "test@example.org"}}});
  ASSERT_TRUE(run.exit.ok()) << run.out << run.err;
  EXPECT_TRUE(fs::exists(checkout.path() / "network/network-tuned/contracts.json"));
}

INSTANTIATE_TEST_SUITE_P(Each, Manual, testing::Values("README.md", "docs/walkthrough.md"));

}  // namespace
}  // namespace clgauge::test

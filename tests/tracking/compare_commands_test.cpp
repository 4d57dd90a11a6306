#include <algorithm>

#include <gmock/gmock.h>

#include "results/write.h"
#include "support/errors.h"
#include "tests/common/program.h"
#include "tests/tracking/made_up.h"
#include "tests/tracking/scratch_repository.h"
#include "tests/tracking/scratch_store.h"

namespace clgauge {
namespace {

using results::Document;
using Members = results::Fields::Members;
using test::RowName;
using test::Scaled;
using test::Suite;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Words = std::vector<std::string>;

class CompareCommand : public testing::Test {
 protected:
  Completed Compare(const Document& before, const Document& after, Words words = {}) {
    ReplaceFile(folder.path() / "old.json", ToJson(before));
    ReplaceFile(folder.path() / "new.json", ToJson(after));
    words.insert(words.begin(), {"compare", "old.json", "new.json"});
    return test::Clgauge(words, {}, folder.path());
  }

  ScratchDirectory folder;
  test::Noise noise{0.03, 1};
};

TEST_F(CompareCommand, SaysLittleOfAnUnchangedSuiteAndDoesNotCallItClear) {
  const Document before = noise.Run(Suite(250));
  const Document after = noise.Run(Suite(250));
  const Completed run = Compare(before, after);
  EXPECT_EQ(run.exit.status, 0);
  EXPECT_THAT(run.out, AllOf(StartsWith("Inconclusive"), Not(HasSubstr("clgauge ab"))));
  EXPECT_LE(std::ranges::count(run.out, '\n'), 15);
  EXPECT_GT(std::ranges::count(Compare(before, after, {"--all"}).out, '\n'), 250);
}

TEST_F(CompareCommand, TakesFromAStoreTheOtherRunsOfNewsMachine) {
  test::ScratchStore store;
  store.Add(10, {{"a", 1}}, {{"cpu_model", "fast"}});
  store.Add(10, {{"a", 3}}, {{"cpu_model", "slow"}});
  store.Add(1, {{"a", 3}}, {{"cpu_model", "fast"}});
  const auto status = [&](const char* file) {
    return test::Clgauge({"compare", store.path(), store.path() / file}).exit.status;
  };
  EXPECT_EQ(status("019.json"), 0);
  EXPECT_EQ(status("020.json"), 1);
  std::filesystem::copy_file(store.path() / "020.json", folder.path() / "copy.json");
  store.Add(4, {{"a", 3}}, {{"cpu_model", "fast"}});
  EXPECT_EQ(test::Clgauge({"compare", store.path(), folder.path() / "copy.json"}).exit.status, 1);
  EXPECT_EQ(test::Clgauge({"compare", store.path() / "000.json", store.path()}).exit.status, 2);
}

TEST_F(CompareCommand, FailsOnASlowerRowUnlessItIsIgnoredOrWithinTheThreshold) {
  const Document before = noise.Run(Suite(30), 10);
  const Document after = noise.Run(Scaled(Suite(30), RowName(3), 1.3), 10);
  EXPECT_EQ(Compare(before, after).exit.status, 1);
  EXPECT_EQ(Compare(before, after, {"--threshold", "50%"}).exit.status, 0);
  EXPECT_EQ(Compare(before, after, {"--ignore", "x", "--ignore", "/3$"}).exit.status, 0);
  EXPECT_EQ(Compare(before, after, {"--ignore", "("}).exit.status, 2);
}

TEST_F(CompareCommand, TakesNamesAndMetricsFromTheSettingsFile) {
  Document before = noise.Run({{"old", 1}});
  Document after = noise.Run({{"new", 1}});
  before.rows[0].fields.Set("allocations", 0.0);
  after.rows[0].fields.Set("allocations", 2.0);
  ReplaceFile(folder.path() / "clgauge.toml",
              "worse_if_higher = ['allocations', 'alocations']\n[renamed]\nold = 'new'");
  const Completed run = Compare(before, after, {"--format=csv"});
  EXPECT_EQ(run.exit.status, 1);
  EXPECT_THAT(run.out, HasSubstr("\"new [allocations]\",0,2,"));
  EXPECT_THAT(run.err, HasSubstr("'alocations'"));
}

TEST_F(CompareCommand, NamesWhatElseChanged) {
  Document before = noise.Run(Suite(1));
  Document after = before;
  before.context = results::Fields(Members{{"cl_driver", "550"}, {"date", "Monday"}});
  after.context = results::Fields(Members{{"cl_driver", "570"}, {"date", "Friday"}});
  after.rows[0].fields.Set("source_hash", "beef");
  after.rows[0].fields.Set("ceiling_fraction", 0.42);
  EXPECT_THAT(Compare(before, after).out, AllOf(HasSubstr("cl_driver: 550 → 570"), HasSubstr("kernel source"),
                                                Not(HasSubstr("Friday")), Not(HasSubstr("42%"))));
  after.context.Set("cl_device", "another");
  EXPECT_THAT(Compare(before, after).out, AllOf(StartsWith("Two machines"), HasSubstr("42%")));
}

TEST_F(CompareCommand, KeepsNamesAsText) {
  const Document odd = noise.Run({{"=a|<b>\x1b", 1}});
  EXPECT_THAT(Compare(odd, odd, {"--format", "markdown"}).out, HasSubstr(R"(| =a\|\<b\>  |)"));
  EXPECT_THAT(Compare(odd, odd, {"--format", "csv"}).out, HasSubstr("\n\"'=a|<b> \","));
  EXPECT_THAT(Compare(odd, odd).out, Not(HasSubstr("\x1b")));
}

TEST_F(CompareCommand, RefusesWhatCannotBeCompared) {
  const Document whole = noise.Run(Suite(2));
  Document incomplete = whole;
  incomplete.context.Set("incomplete", true);
  for (const Document& after : {Document(), incomplete, noise.Run({{"other", 1}})}) {
    const Completed run = Compare(whole, after);
    EXPECT_EQ(run.exit.status, 2);
    EXPECT_THAT(run.err, HasSubstr("new.json"));
  }
  EXPECT_EQ(Compare(incomplete, whole).exit.status, 0);
}

// A project whose benchmark is a script that reports a fixed time.
class LiveCommands : public testing::Test {
 protected:
  std::string Commit(double milliseconds, bool builds = true) {
    const Document result = test::Noise(0, 1).Run({{"changing", milliseconds / 1000}, {"steady", 1}});
    repository.Write("bench", "#!/bin/sh\nfor flag; do case $flag in --benchmark_out=*) echo '" +
                                  ToJson(result) + "' >\"${flag#*=}\";; esac; done\n");
    repository.Write("build", builds ? "true" : "false");
    return repository.CommitAll("Step " + std::to_string(++steps)).hash;
  }

  Completed Run(Words words) {
    words.insert(words.end(), {"--build", "sh build", "--exe", "bench"});
    return test::Clgauge(words, {}, repository.path());
  }

  // Runs the command with which the output's line about it ends.
  Completed RunSuggestion(const Completed& run, const std::string& start) {
    const std::size_t at = run.out.find(start);
    if (at == std::string::npos) throw Error("no '{}' in:\n{}{}", start, run.out, run.err);
    const std::string command = Split(run.out.substr(at), '\n')[0];
    return RunCommand(
        {{"sh", "-c", "PATH=$0:$PATH; " + command, test::ProgramPath().parent_path()}, repository.path()});
  }

  test::ScratchRepository repository;
  int steps = 0;
};

TEST_F(LiveCommands, AbTakesRevisionsTheWorkingTreeAndExecutables) {
  Commit(10);
  Commit(12);
  EXPECT_THAT(Run({"ab", "HEAD~", "."}).out, StartsWith("Regression: 1 slower, 1 same"));
  EXPECT_THAT(Run({"ab", "bench", "HEAD~"}).out, StartsWith("No regression found: 1 faster, 1 same"));
  EXPECT_THAT(Run({"ab", "HEAD", "nowhere"}).err, HasSubstr("'nowhere' is not an executable"));
}

TEST_F(LiveCommands, AbBuildsBothSidesWithoutTheUsersOwnBuildSettings) {
  repository.Write(".gitignore", "optimise");
  Commit(1);
  std::filesystem::rename(repository.path() / "bench", repository.path() / "optimised");
  Commit(10);
  Commit(30);
  repository.Write("optimise", "");
  const Completed run =
      test::Clgauge({"ab", "HEAD~", ".", "--exe=bench", "--build=! test -e optimise || cp optimised bench"},
                    {}, repository.path());
  EXPECT_EQ(run.exit.status, 1) << run.out << run.err;
}

TEST_F(LiveCommands, AbTakesARevisionBeforeAFileAndKeepsAFileFromTheBuild) {
  Commit(10);
  repository.Git({"checkout", "-b", "topic"});
  Commit(30);
  std::filesystem::copy_file(repository.path() / "bench", repository.path() / "main");
  EXPECT_EQ(Run({"ab", "main", "topic"}).exit.status, 1);
  EXPECT_EQ(Run({"ab", "./main", "topic"}).exit.status, 0);
  EXPECT_EQ(Run({"ab", "./bench", "."}).exit.status, 2);
}

TEST_F(LiveCommands, AbRunsEachRevisionsOwnKernelWithNoBuild) {
  repository.Write("gpu/k.toml",
                   "source = 'k.cl'\n[buffers]\ny = {count = 64}\n[[run]]\nkernel = 'k'\nglobal = 64\n");
  repository.Write("gpu/k.cl", "kernel void k(global float* y) { y[get_global_id(0)] = 1; }");
  repository.CommitAll("A kernel");
  repository.Write("gpu/k.cl", "kernel void k(global float* y) { y[get_global_id(0)] = undeclared; }");
  const Completed run = test::Clgauge({"ab", "HEAD", ".", "--budget=400", "--format=json", "--", "--kernel",
                                       repository.path() / "gpu/k.toml"},
                                      {}, repository.path() / "gpu");
  EXPECT_EQ(run.exit.status, 1) << run.err;
  EXPECT_THAT(run.out, HasSubstr(R"("verdict": "failed")"));
}

TEST_F(LiveCommands, AbCallsANewKernelAdded) {
  repository.CommitAll("No kernel yet");
  repository.Write("k.toml",
                   "source = 'k.cl'\n[buffers]\ny = {count = 64}\n[[run]]\nkernel = 'k'\nglobal = 64\n");
  repository.Write("k.cl", "kernel void k(global float* y) { y[get_global_id(0)] = 1; }");
  const Completed run =
      test::Clgauge({"ab", "HEAD", ".", "--budget=400", "--format=json", "--", "--kernel", "k.toml"}, {},
                    repository.path());
  EXPECT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr(R"("verdict": "added")"));
}

TEST_F(LiveCommands, SuggestedCommandsRunAsPrintedGivenTheSettingsFile) {
  repository.Write("clgauge.toml",
                   "\xEF\xBB\xBF"
                   "build = 'sh build'\r\nexe = 'bench'\r\nstore = 'runs'\r\n");
  const auto run = [&](const Words& words) { return test::Clgauge(words, {}, repository.path()); };
  std::vector<std::string> files;
  std::string culprit;
  for (int i = 0; i < 9; ++i) {
    repository.Write(".gitignore", "runs");
    const std::string hash = Commit(i < 4 ? 10 : 12);
    if (i == 4) culprit = hash;
    if (i != 4) files.push_back(Trim(run({"record"}).out));
  }
  EXPECT_THAT(RunSuggestion(run({"history"}), "clgauge bisect").out, StartsWith(culprit.substr(0, 7)));
  EXPECT_EQ(RunSuggestion(run({"compare", files.front(), files.back()}), "clgauge ab").exit.status, 1);

  std::filesystem::remove(repository.path() / "clgauge.toml");
  EXPECT_THAT(run({"history", "runs"}).out, Not(HasSubstr("clgauge bisect")));
  for (const char* bad : {"\nbiuld = 'make'", "\nflags = 3", "\nbudget = -1", "\nexe ="}) {
    repository.Write("clgauge.toml", bad);
    EXPECT_THAT(run({"history", "runs"}).err, HasSubstr("clgauge.toml:2")) << bad;
  }
}

TEST_F(LiveCommands, AbRefusesABudgetThatIsFarTooSmall) {
  repository.Write("slow", "#!/bin/sh\nsleep 100\n");
  const Completed run = Run({"ab", "slow", "slow", "--budget", "0.2"});
  EXPECT_EQ(run.exit.status, 2);
  EXPECT_THAT(run.err, HasSubstr("--benchmark_filter"));
}

TEST_F(LiveCommands, BisectStepsAroundACommitThatDoesNotBuild) {
  const std::string good = Commit(10);
  const std::string still_good = Commit(10);
  Commit(10, false);
  Commit(10);
  const std::string culprit = Commit(12);
  const Completed run = Run({"bisect", good, Commit(12), "--format", "json"});
  EXPECT_EQ(run.exit.status, 1);
  EXPECT_THAT(run.out, HasSubstr("\"commit\": \"" + culprit));
  const Completed unchanged = Run({"bisect", good, still_good, "--format", "json"});
  EXPECT_EQ(unchanged.exit.status, 0);
  EXPECT_THAT(unchanged.out, HasSubstr("\"commit\": null"));
  EXPECT_EQ(Run({"bisect", culprit, good}).exit.status, 2);
}

TEST_F(LiveCommands, BisectNamesNoCommitRatherThanAWrongOne) {
  const std::string good = Commit(10);
  Commit(12, false);
  const std::string hidden = Commit(12);
  EXPECT_THAT(Run({"bisect", good, hidden}).out,
              AllOf(StartsWith("No commit is named"), HasSubstr("Step 2")));
  for (const double creeping : {12.3, 12.6, 12.9, 13.2}) Commit(creeping);
  const Completed run = Run({"bisect", hidden, "HEAD"});
  EXPECT_EQ(run.exit.status, 1);
  EXPECT_THAT(run.out, AllOf(StartsWith("No commit is named"), HasSubstr("by degrees")));
}

}  // namespace
}  // namespace clgauge

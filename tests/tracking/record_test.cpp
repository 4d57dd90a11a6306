#include <gmock/gmock.h>

#include "results/read.h"
#include "tests/common/program.h"
#include "tests/tracking/scratch_repository.h"
#include "tracking/runs/anonymise.h"
#include "tracking/store/store.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::SizeIs;

// Writes what Google Benchmark would, with its first flag as the row's label.
constexpr std::string_view kBenchmark = R"(#!/bin/sh
for flag; do case $flag in --benchmark_out=*) out=${flag#*=};; esac; done
cat >"$out" <<END
{"context": {"host_name": "kitchen", "executable": "$0", "input": "$PWD/data.bin"},
 "benchmarks": [{"name": "row", "real_time": $(cat cost), "time_unit": "s", "label": "$1"}]}
END
case $1 in crash) kill -SEGV $$;; hang) sleep 100;; esac
)";

class Record : public testing::Test {
 protected:
  Record() {
    repository.Write(".gitignore", "bench\n");
    repository.Write("source", kBenchmark);
    CommitCosting("1");
  }

  Commit CommitCosting(const std::string& cost) {
    repository.Write("cost", cost);
    repository.Git({"add", "cost", "source", ".gitignore"});
    repository.Git({"commit", "-m", "Cost " + cost});
    return repository.Open().Resolve("HEAD");
  }

  Completed Run(std::vector<std::string> arguments) const {
    // A cost of "stop" interrupts clgauge, which is the build's parent.
    const std::string build =
        "case $(cat cost) in broken) exit 1;; stop) kill -INT $PPID;; esac; cp source bench";
    arguments.insert(arguments.begin(), {"record", "--build", build, "--exe", "bench"});
    return test::Clgauge(arguments, {{"TMPDIR", temporary.path()}}, repository.path());
  }

  std::vector<results::Document> Stored() const {
    std::vector<results::Document> documents;
    for (const fs::path& file : ResultFiles(repository.path() / "results/history")) {
      documents.push_back(results::ReadDocument(file));
    }
    return documents;
  }

  test::ScratchRepository repository;
  ScratchDirectory temporary;
};

TEST_F(Record, FilesTheWorkingTreeUnderItsCommitWithoutHostOrPath) {
  ASSERT_EQ(Run({"--", "--flag"}).exit.status, 0);
  const results::Document stored = Stored().at(0);
  EXPECT_EQ(stored.context.Text("git_commit"), repository.Git({"rev-parse", "HEAD"}));
  EXPECT_EQ(stored.context.Text("git_dirty"), "false");
  EXPECT_EQ(stored.context.Text("input"), "./data.bin");
  EXPECT_FALSE(stored.context.Has("host_name") || stored.context.Has("executable"));
  EXPECT_EQ(stored.rows.at(0).fields.Text("label"), "--flag");
}

TEST_F(Record, MarksADirtyTreeButNotForItsOwnFiles) {
  Run({});
  Run({});
  repository.Write("cost", "2");
  Run({});
  ASSERT_THAT(Stored(), SizeIs(3));
  for (const results::Document& stored : Stored()) {
    EXPECT_EQ(stored.context.Text("git_dirty"), stored.rows.at(0).real_seconds == 2 ? "true" : "false");
  }
}

TEST_F(Record, NeverFilesAStaleExecutable) {
  Run({});
  CommitCosting("broken");
  EXPECT_EQ(Run({}).exit.status, 2);
  EXPECT_THAT(Stored(), SizeIs(1));
}

TEST_F(Record, GoesPastBadCommitsAndResumes) {
  for (const char* cost : {"2", "broken", "3"}) CommitCosting(cost);
  const Completed first = Run({"HEAD~3..HEAD"});
  EXPECT_EQ(first.exit.status, 0);
  EXPECT_THAT(first.err, HasSubstr("2 recorded, 1 did not build"));

  for (const char* cost : {"no number", "4"}) CommitCosting(cost);
  const Completed second = Run({"HEAD~5..HEAD"});
  EXPECT_EQ(second.exit.status, 1);
  EXPECT_THAT(second.err, HasSubstr("1 recorded, 2 already in the store, 1 did not build, 1 failed"));

  Run({"HEAD", "--again"});
  Run({"HEAD", "--label=../other machine"});
  Run({"HEAD", "--", "--other_flags"});
  EXPECT_THAT(Stored(), SizeIs(6));
}

TEST_F(Record, TellsRunsApartByTheArgumentsThatChangeTheirWork) {
  Run({"--", "--size=1", "--input=/jobs/one/in.png"});
  Run({"--", "--size=1", "--input=/jobs/two/in.png", "--benchmark_filter=row"});
  const auto series = [&] {
    return LoadStore(ResultFiles(repository.path() / "results/history"), std::nullopt).series;
  };
  EXPECT_THAT(series(), SizeIs(1));
  Run({"--", "--size=8", "--input=/jobs/one/in.png"});
  EXPECT_THAT(series(), SizeIs(2));
}

TEST_F(Record, RunsAnyCommandsAndJoinsTheirRows) {
  ASSERT_EQ(Run({"--exe", "sh source 'two words'"}).exit.status, 0);
  const results::Document stored = Stored().at(0);
  ASSERT_THAT(stored.rows, SizeIs(2));
  EXPECT_EQ(stored.rows[1].fields.Text("label"), "two words");
  EXPECT_THAT(Reduce(stored).rows, SizeIs(2));
}

TEST_F(Record, ProfilesTheCommandAfterTheDashes) {
  repository.Write("solve", "test \"$*\" = in");
  EXPECT_EQ(
      test::Clgauge({"record", "--profile", "--", "sh", "solve", "in"}, {}, repository.path()).exit.status,
      0);
}

TEST_F(Record, FilesNothingOfARunThatDiesOrHangs) {
  EXPECT_THAT(Run({"--", "crash"}).err, HasSubstr("signal 11"));
  EXPECT_EQ(Run({"--timeout=2", "--", "hang"}).exit.status, 2);
  EXPECT_THAT(Stored(), SizeIs(0));
}

TEST_F(Record, ProfilesAProgramWithItsOwnArgumentsAlone) {
  repository.Write("source", "#!/bin/sh\ntest \"$*\" = 'in out'\n");
  EXPECT_EQ(Run({"--profile", "--", "other"}).exit.status, 2);
  ASSERT_EQ(Run({"--profile", "--", "in", "out"}).exit.status, 0);
  ASSERT_THAT(Stored(), SizeIs(1));
  EXPECT_THAT(Stored()[0].rows.at(0).name, testing::StartsWith("run/total"));
}

TEST_F(Record, GoesPastACommitThatCannotBeCheckedOut) {
  CommitCosting("2");
  const std::string blob = repository.Git({"rev-parse", "HEAD:cost"});
  CommitCosting("3");
  fs::remove(repository.path() / ".git/objects" / blob.substr(0, 2) / blob.substr(2));
  EXPECT_EQ(Run({"HEAD~2..HEAD"}).exit.status, 0);
  EXPECT_THAT(Stored(), SizeIs(1));
}

TEST_F(Record, AnInterruptKeepsFinishedRunsAndLeavesNothingElse) {
  for (const char* cost : {"2", "stop", "3"}) CommitCosting(cost);
  EXPECT_EQ(Run({"HEAD~3..HEAD"}).exit.status, 130);
  EXPECT_THAT(Stored(), SizeIs(1));
  EXPECT_EQ(repository.Git({"status", "--porcelain", "--ignored"}), "?? results/");
  EXPECT_TRUE(fs::is_empty(temporary.path()));
}

TEST_F(Record, RefusesBadArgumentsBeforeItBuilds) {
  CommitCosting("2");
  for (const char* argument : {"HEAD..HEAD~", "nonesuch..HEAD", "--into=cost/store", "--exe=../bench"}) {
    EXPECT_EQ(Run({argument}).exit.status, 2) << argument;
  }
  EXPECT_EQ(repository.Git({"status", "--porcelain", "--ignored"}), "");
}

TEST(Anonymise, TakesOutFoldersAndLeavesOtherSlashes) {
  const auto anonymised = [](const std::string& message) {
    results::Document document{.rows = {{.message = message}}};
    Anonymise(document, "/src/my project");
    return document.rows[0].message;
  };
  EXPECT_EQ(anonymised("/src/my project/a.cl:3: error"), "./a.cl:3: error");
  EXPECT_EQ(anonymised("-I/src/my project -O2"), "-I. -O2");
  EXPECT_EQ(anonymised("/src/my project-data/secret/x.bin"), ".../x.bin");
  EXPECT_EQ(anonymised("-I/opt/ann/include '/var/tmp/x.cl'"), "-I.../include '.../x.cl'");
  EXPECT_EQ(anonymised("-L/home/ann/lib -isystem/opt/ann/x [/opt/ann/y]"), "-L.../lib -isystem.../x [.../y]");
  EXPECT_EQ(anonymised("file:///opt/ann/x"), "file://.../x");
  EXPECT_EQ(anonymised("/mnt/a few words/secret/x.bin: cut short"), ".../x.bin: cut short");
  EXPECT_EQ(anonymised(R"(C:\Users\ann\x.bin ~/ann/y)"), R"(C:...\x.bin ~.../y)");
  const std::string harmless = "a/b/n:8 ran at 4 GB/s, 1 / 2; see https://example.org/a/b";
  EXPECT_EQ(anonymised(harmless), harmless);
}

TEST(Anonymise, TakesOutTheHostWhereverItIsNamedAndFoldersInNames) {
  const ScratchDirectory folder;
  results::Document document{.context = results::Fields({{"host_name", std::string("kitchen")},
                                                         {"uname", std::string("Linux kitchen 6.1")}}),
                             .rows = {{.name = "BM_Parse/" + (folder.path() / "a.json/64").string()}}};
  Anonymise(document);
  EXPECT_EQ(document.context, results::Fields({{"uname", std::string("Linux HOST 6.1")}}));
  EXPECT_EQ(document.rows[0].name, "BM_Parse/.../a.json/64");
}

}  // namespace
}  // namespace clgauge::tracking

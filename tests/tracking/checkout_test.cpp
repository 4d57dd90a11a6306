#include "tracking/checkout.h"

#include <map>

#include <gmock/gmock.h>

#include "tests/tracking/scratch_repository.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;
using test::ScratchRepository;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

// The program prints a file that lies beside it, as one that loads a library of its own would.
const Recipe kCopy{.command = "echo built >>builds && cp source bench", .executable = "bench"};

Commit CommitSaying(const ScratchRepository& repository, const std::string& word) {
  repository.Write("source", "#!/bin/sh\ncat data\n");
  repository.Write("data", word);
  return repository.CommitAll(word);
}

std::string Output(const Executable& built) {
  return RunCommand({.words = {built.program}, .directory = built.directory}).out;
}

std::map<fs::path, fs::file_time_type> Snapshot(const fs::path& folder) {
  std::map<fs::path, fs::file_time_type> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) files[entry] = entry.last_write_time();
  return files;
}

TEST(Repository, ListsRangesAndLinesThroughAMerge) {
  const ScratchRepository scratch;
  const Commit base = scratch.CommitAll("base");
  scratch.Git({"checkout", "-b", "side"});
  const Commit side = scratch.CommitAll("side");
  scratch.Git({"checkout", "main"});
  const Commit trunk = scratch.CommitAll("trunk");
  scratch.Git({"merge", "--no-ff", "-m", "merge", "side"});
  const Repository repository = scratch.Open();
  const Commit merge = repository.Resolve("HEAD");

  EXPECT_THAT(repository.Range(base.hash + ".."), testing::UnorderedElementsAre(side, trunk, merge));
  EXPECT_THAT(repository.Range("side"), ElementsAre(side));
  EXPECT_THAT(repository.Line(base, merge), ElementsAre(trunk, merge));
  EXPECT_THAT(repository.Line(side, merge), ElementsAre(merge));
  EXPECT_THAT(repository.Line(side, trunk), IsEmpty());
  EXPECT_THAT(repository.InAncestryOrder({merge.hash, std::string(40, 'a'), "--all", base.hash, side.hash}),
              ElementsAre(base, side, merge));
  EXPECT_THAT(repository.InAncestryOrder({std::string(40, 'a')}), IsEmpty());
  EXPECT_THAT([&] { repository.Resolve("--all"); }, ThrowsMessage<UsageError>(HasSubstr("not a commit")));
}

TEST(Repository, NewFilesInTheStoreAreNotDirt) {
  const ScratchRepository scratch;
  CommitSaying(scratch, "one");
  scratch.Write("results/history/run.json", "{}");
  EXPECT_TRUE(scratch.Open().IsDirty());
  EXPECT_FALSE(scratch.Open().IsDirty(scratch.path() / "results/history"));
  scratch.Write("data", "two");
  EXPECT_TRUE(scratch.Open().IsDirty(scratch.path() / "results/history"));
}

TEST(Builder, KeepsTwoCommitsApartAndLeavesTheRepositoryAlone) {
  const ScratchRepository scratch;
  const Commit one = CommitSaying(scratch, "one");
  const Commit two = CommitSaying(scratch, "two");
  const auto before = Snapshot(scratch.path());

  Builder builder(scratch.Open(), kCopy);
  const Executable first = builder.Build(one);
  const Executable second = builder.Build(two);
  EXPECT_EQ(Output(first), "one");
  EXPECT_EQ(Output(second), "two");
  EXPECT_EQ(Snapshot(scratch.path()), before);
}

TEST(Builder, ReusesACloneButNotItsExecutable) {
  const ScratchRepository scratch;
  const Commit one = CommitSaying(scratch, "one");
  const Commit two = CommitSaying(scratch, "two");
  fs::remove(scratch.path() / "source");
  const Commit sourceless = scratch.CommitAll("sourceless");

  Builder builder(scratch.Open(), {.command = kCopy.command + " || true", .executable = "bench"});
  builder.Build(one);
  EXPECT_EQ(ReadFile(builder.Build(two).directory / "builds"), "built\nbuilt\n");
  EXPECT_THAT([&] { builder.Build(sourceless); }, ThrowsMessage<BuildFailure>(HasSubstr("no executable")));
}

TEST(Builder, BuildsTheWorkingTreeAndShowsWhyABuildFailed) {
  const ScratchRepository scratch;
  CommitSaying(scratch, "saved");
  scratch.Write("data", "unsaved");
  EXPECT_EQ(Output(Builder(scratch.Open(), kCopy).Build(kWorkingTree)), "unsaved");
  Builder failing(scratch.Open(), {.command = "echo no compiler >&2; false", .executable = "bench"});
  EXPECT_THAT([&] { failing.Build("HEAD"); }, ThrowsMessage<BuildFailure>(HasSubstr("no compiler")));
}

TEST(Builder, BuildsFromAShallowCloneWhatNoBranchHolds) {
  const ScratchRepository origin;
  for (const char* word : {"one", "two", "three"}) CommitSaying(origin, word);
  const ScratchRepository shallow;
  shallow.Git({"fetch", "--depth=2", origin.path(), "main:refs/remotes/origin/main"});
  shallow.Git({"checkout", "--detach", "origin/main~"});
  EXPECT_EQ(Output(Builder(shallow.Open(), kCopy).Build("origin/main")), "three");
}

TEST(Builder, ChecksOutSubmodulesFromTheUsersCopies) {
  const ScratchRepository scratch;
  {
    const ScratchRepository library;
    CommitSaying(library, "library");
    scratch.Git({"-c", "protocol.file.allow=always", "submodule", "add", library.path(), "third party"});
  }
  scratch.CommitAll("add the library");
  Builder builder(scratch.Open(), {.command = "cp 'third party'/* .", .executable = "source"});
  EXPECT_EQ(Output(builder.Build("HEAD")), "library");
}

}  // namespace
}  // namespace clgauge::tracking

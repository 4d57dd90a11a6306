#include <map>

#include <gmock/gmock.h>

#include "tests/tracking/scratch_repository.h"
#include "tracking/benchmark/builder.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;
using test::ScratchRepository;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

// The program prints a file that lies beside it, as one that loads a library of its own would.
const Recipe kCopy{.command = "echo built >>builds && cp source bench", .executables = {"bench"}};

Commit CommitSaying(const ScratchRepository& repository, const std::string& word) {
  repository.Write("source", "#!/bin/sh\ncat data\n");
  repository.Write("data", word);
  return repository.CommitAll(word);
}

std::string Output(const Executable& built) {
  return RunCommand({.words = built.commands.at(0), .directory = built.directory}).out;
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
  EXPECT_THAT(repository.Ancestry({ShortHash(side.hash), std::string(40, 'a'), "--all"}),
              ElementsAre(base, side));
  EXPECT_THAT(repository.Ancestry({std::string(40, 'a')}), IsEmpty());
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

TEST(Builder, ReusesACheckoutButNotItsExecutable) {
  const ScratchRepository scratch;
  const Commit one = CommitSaying(scratch, "one");
  const Commit two = CommitSaying(scratch, "two");
  fs::remove(scratch.path() / "source");
  const Commit sourceless = scratch.CommitAll("sourceless");

  Builder builder(scratch.Open(), {.command = kCopy.command + " || true", .executables = {"bench"}});
  builder.Build(one);
  EXPECT_EQ(ReadFile(builder.Build(two).directory / "builds"), "built\nbuilt\n");
  EXPECT_THAT([&] { builder.Build(sourceless); },
              ThrowsMessage<UnbuildableRevision>(HasSubstr("no executable")));
}

TEST(Builder, BuildsTheWorkingTreeAndShowsWhyABuildFailed) {
  const ScratchRepository scratch;
  CommitSaying(scratch, "saved");
  scratch.Write("data", "unsaved");
  EXPECT_EQ(Output(Builder(scratch.Open(), kCopy).BuildWorkingTree()), "unsaved");
  Builder failing(scratch.Open(), {.command = "echo no compiler >&2; false", .executables = {"bench"}});
  EXPECT_THAT([&] { failing.Build(scratch.Open().Resolve("HEAD")); },
              ThrowsMessage<UnbuildableRevision>(HasSubstr("no compiler")));
}

TEST(Builder, CopiesTheWorkingTreeAsIfItWereCommitted) {
  const test::ScratchRepository scratch;
  for (const char* name : {"edited", "deleted", "moved", "folder/kept"}) scratch.Write(name, "old");
  scratch.Write(".gitignore", "ignored");
  scratch.CommitAll("one");
  for (const char* name : {"edited", "new folder/new", "ignored", "out/CMakeCache.txt", "out/a/b.o", "bench"})
    scratch.Write(name, "new");
  scratch.Git({"mv", "moved", "folder/moved"});
  std::filesystem::remove(scratch.path() / "deleted");
  const std::string status = scratch.Git({"status", "--porcelain"});
  const Recipe recipe{
      "found=$(grep -r --exclude-dir=.git -x -e old -e new . | LC_ALL=C sort); echo \"$found\" >found",
      {"cat found", "bench"}};
  EXPECT_EQ(Output(Builder(scratch.Open(), recipe).BuildCopyOfWorkingTree()),
            "./edited:new\n./folder/kept:old\n./folder/moved:old\n./new folder/new:new\n");
  EXPECT_EQ(scratch.Git({"status", "--porcelain"}), status);
}

TEST(Repository, LinksToCommitsWithoutCredentials) {
  const test::ScratchRepository scratch;
  const auto url = [&](const std::string& remote) {
    scratch.Git({"config", "remote.origin.url", remote});
    return scratch.Open().CommitUrl();
  };
  for (const char* remote :
       {"https://ann:secret@example.org/a/b.git", "git@example.org:a/b.git", "ssh://git@example.org:22/a/b/"})
    EXPECT_EQ(url(remote), "https://example.org/a/b/commit/") << remote;
  for (const char* remote : {"/home/ann/b", "file:///home/ann/b", "javascript:alert(1)"})
    EXPECT_EQ(url(remote), "") << remote;
}

TEST(Builder, BuildsFromAShallowCloneWhatNoBranchHolds) {
  const ScratchRepository origin;
  for (const char* word : {"one", "two", "three"}) CommitSaying(origin, word);
  const ScratchRepository shallow;
  shallow.Git({"fetch", "--depth=2", origin.path(), "main:refs/remotes/origin/main"});
  shallow.Git({"checkout", "--detach", "origin/main~"});
  EXPECT_EQ(Output(Builder(shallow.Open(), kCopy).Build(shallow.Open().Resolve("origin/main"))), "three");
}

TEST(Builder, FetchesWhatAPartialCloneLacksWithoutWritingToIt) {
  const ScratchRepository origin;
  const Commit one = CommitSaying(origin, "one");
  CommitSaying(origin, "two");
  origin.Git({"config", "uploadpack.allowFilter", "true"});
  const ScratchDirectory partial;
  Git(partial.path(), {"clone", "--filter=blob:none", "--sparse", "file://" + origin.path().string(), "."});
  const auto before = Snapshot(partial.path());
  EXPECT_EQ(Output(Builder(Repository::Open(partial.path()), kCopy).Build(one)), "one");
  EXPECT_EQ(Snapshot(partial.path()), before);
}

TEST(Builder, GivesTheBuildItsCommitAndTags) {
  const ScratchRepository scratch;
  const Commit one = CommitSaying(scratch, "one");
  scratch.Git({"tag", "-m", "The first", "v1"});
  CommitSaying(scratch, "two");
  Builder builder(scratch.Open(), {.command = "git describe >data", .executables = {"source"}});
  EXPECT_EQ(Output(builder.Build(one)), "v1\n");
}

TEST(Builder, EndsABuildThatPromptsOrHangs) {
  const ScratchRepository scratch;
  const Commit one = CommitSaying(scratch, "one");
  for (const char* command : {"read answer", "read answer </dev/tty"}) {
    EXPECT_THAT(
        [&] {
          Builder(scratch.Open(), {command, {"source"}}).Build(one);
        },
        ThrowsMessage<UnbuildableRevision>(HasSubstr("exited")));
  }
  EXPECT_THAT(
      [&] {
        Builder(scratch.Open(), {"sleep 100", {"source"}, false, 0.1}).Build(one);
      },
      ThrowsMessage<UnbuildableRevision>(HasSubstr("timed out")));
}

class Submodule : public testing::Test {
 protected:
  Submodule() {
    CommitSaying(library, "old");
    project.Write("source", "#!/bin/sh\ncat 'third party/data' || printf nothing\n");
    // Relative, as is usual for two repositories on one server.
    project.Git({"-c", "protocol.file.allow=always", "submodule", "add", ".." / library.path().filename(),
                 "third party"});
    with_old = project.CommitAll("add the library");
    CommitSaying(library, "new");
    project.Git({"-C", "third party", "pull"});
    with_new = project.CommitAll("update the library");
  }

  static std::string Says(const fs::path& repository, const Commit& commit) {
    return Output(Builder(Repository::Open(repository), {.executables = {"source"}}).Build(commit));
  }

  ScratchRepository library;
  ScratchRepository project;
  Commit with_old;
  Commit with_new;
};

TEST_F(Submodule, ComesFromTheUsersCopyAndGoesWhenACommitRemovesIt) {
  fs::remove_all(library.path() / ".git");
  EXPECT_EQ(Says(project.path(), with_old), "old");
  project.Git({"rm", "third party"});
  const Commit without = project.CommitAll("remove the library");
  Builder builder(project.Open(), {.executables = {"source"}});
  for (const auto& [commit, word] :
       {std::pair(with_old, "old"), {with_new, "new"}, {without, "nothing"}, {with_old, "old"}}) {
    EXPECT_EQ(Output(builder.Build(commit)), word);
  }
}

TEST_F(Submodule, IsFetchedIfItIsUninitialisedOrShallow) {
  const ScratchDirectory clone;
  Git(clone.path(), {"clone", "file://" + project.path().string(), "."});
  EXPECT_EQ(Says(clone.path(), with_old), "old");
  Git(clone.path(), {"-c", "protocol.file.allow=always", "submodule", "update", "--init", "--depth=1"});
  EXPECT_EQ(Says(clone.path(), with_old), "old");

  // Rather no result than one of other code.
  fs::remove_all(library.path() / ".git");
  EXPECT_EQ(Says(clone.path(), with_new), "new");
  EXPECT_THROW(Says(clone.path(), with_old), UnbuildableRevision);
}

}  // namespace
}  // namespace clgauge::tracking

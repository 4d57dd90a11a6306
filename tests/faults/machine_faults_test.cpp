// Full disks, broken caches, too little memory and busy neighbours.

#include <future>

#include <gmock/gmock.h>

#include "tests/common/suite_run.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;
using results::Outcome;
using testing::HasSubstr;

// Runs the program after these shell commands.
Completed After(const std::string& commands, const std::vector<std::string>& flags,
                const fs::path& directory = {}) {
  std::vector<std::string> words{"sh", "-c", commands + R"(; exec "$@")", "sh", ProgramPath()};
  words.insert(words.end(), flags.begin(), flags.end());
  return RunCommand({.words = words, .directory = directory});
}

SuiteRun FromBinaryCache(const fs::path& cache_home) {
  return SuiteRun(ShortRun("^compile/binary_cache/program:small"), {{"XDG_CACHE_HOME", cache_home}});
}

TEST(Disk, ThatIsFullIsFoundBeforeTheRun) {
  const ScratchDirectory scratch;
  ReplaceFile(scratch.path() / "result.json", "earlier results");
  const Completed done = After("ulimit -f 1", {"--benchmark_out=result.json"}, scratch.path());
  EXPECT_EQ(done.exit.status, 2);
  EXPECT_THAT(done.err, HasSubstr("cannot write result.json"));
  EXPECT_EQ(done.out, "");
  EXPECT_EQ(ReadFile(scratch.path() / "result.json"), "earlier results");
}

TEST(Disk, ThatFillsDuringTheRunStillShowsTheRows) {
  const Completed done = Clgauge(ShortRun("^access/tbb", {"--set", "n=9", "--benchmark_out=/dev/full"}));
  EXPECT_EQ(done.exit.status, 2);
  EXPECT_THAT(done.err, HasSubstr("No space left"));
  EXPECT_THAT(done.out, HasSubstr("1 verified"));
}

TEST(ProgramCache, ServesTwoRunsAtOnceAndHealsFromDamage) {
  const ScratchDirectory cache;
  auto other = std::async(std::launch::async, FromBinaryCache, cache.path());
  EXPECT_EQ(FromBinaryCache(cache.path()).Row("compile").outcome, Outcome::kTimed);
  EXPECT_EQ(other.get().Row("compile").outcome, Outcome::kTimed);

  const std::vector<fs::path> entries(fs::directory_iterator(cache.path() / "clgauge"), {});
  ASSERT_EQ(entries.size(), 1);
  const std::uintmax_t cut = fs::file_size(entries[0]) / 2;
  fs::resize_file(entries[0], cut);
  EXPECT_EQ(FromBinaryCache(cache.path()).Row("compile").outcome, Outcome::kTimed);
  EXPECT_GT(fs::file_size(entries[0]), cut);
}

TEST(ProgramCache, ThatCannotBeWrittenSkipsItsRow) {
  const ScratchDirectory cache;
  ReplaceFile(cache.path() / "clgauge", "a file where the folder belongs stops even root");
  const SuiteRun run = FromBinaryCache(cache.path());
  EXPECT_EQ(run.done.exit.status, 0);
  EXPECT_THAT(run.Row("compile").message, HasSubstr("the program cache is unusable"));
}

TEST(Sizes, BeyondIndicesOrMemoryAreRefused) {
  const SuiteRun indices(ShortRun("^transpose/(tuned|tbb)", {"--set", "n=46341"}));
  EXPECT_THAT(indices.done.out + indices.done.err,
              testing::AnyOf(HasSubstr("32-bit"), HasSubstr("to 46340")));
#ifndef CLGAUGE_SANITIZE  // the sanitizers reserve terabytes of addresses
  const Completed memory =
      After("ulimit -v 4000000", ShortRun("^access/(coalesced|tbb)", {"--set", "n=1000000000"}));
  EXPECT_EQ(memory.exit.status, 0);
  EXPECT_THAT(memory.out, HasSubstr("skipped: too large"));
  EXPECT_THAT(memory.out, HasSubstr("2 skipped"));
#endif
}

TEST(Neighbours, ThatAreBusyAreMentioned) {
  const Completed done = After("for cpu in $(seq $(nproc)); do (while :; do :; done) >/dev/null 2>&1 & done",
                               ShortRun("^access/tbb", {"--set", "n=100000", "--benchmark_min_time=1.5"}));
  EXPECT_THAT(done.err, HasSubstr("Other processes kept"));
}

}  // namespace
}  // namespace clgauge::test

#include "tracking/history.h"

#include <gmock/gmock.h>

#include "tests/common/program.h"
#include "tests/tracking/scratch_repository.h"
#include "tests/tracking/scratch_store.h"

namespace clgauge::tracking {
namespace {

using test::Clgauge;
using test::ScratchStore;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Store Load(const ScratchStore& store, const std::optional<Repository>& repository = std::nullopt) {
  return LoadStore(ResultFiles(store.path()), repository);
}

std::vector<Standing> Standings(const ScratchStore& store) {
  std::vector<Standing> standings;
  for (const Event& event : FindHistory(Load(store).series.at(0), 0.05).events) {
    for (const Change& change : event.changes) standings.push_back(change.standing);
  }
  return standings;
}

TEST(Store, OrdersByTheTrueTimeOfADate) {
  ScratchStore store;
  store.Add(1, {{"a", 3}}, {{"date", "2026-01-01T09:00:00-05:00"}});
  store.Add(1, {{"a", 2}}, {{"date", "2026-01-01T12:00:00+01:00"}});
  store.Add(1, {{"a", 1}}, {{"date", "2018-05-01 12:00:00"}});
  EXPECT_THAT(Load(store).series.at(0).tracks.at(0).seconds, ElementsAre(1, 2, 3));
}

TEST(Store, OrdersByAncestryWhereItCan) {
  const test::ScratchRepository repository;
  const Commit parent = repository.CommitAll("parent");
  const Commit child = repository.CommitAll("child");
  ScratchStore store;
  store.Add(1, {{"a", 4}}, {{"git_commit", child.hash}});
  store.Add(1, {{"a", 2}}, {{"git_commit", std::string(40, 'f')}});
  store.Add(1, {{"a", 3}}, {{"git_commit", parent.hash}, {"git_dirty", "true"}});
  store.Add(1, {{"a", 1}}, {{"git_commit", parent.hash}});
  EXPECT_THAT(Load(store, repository.Open()).series.at(0).tracks.at(0).seconds, ElementsAre(1, 2, 3, 4));
}

TEST(Store, KeepsDevicesLabelsAndClocksApart) {
  ScratchStore store;
  store.Add(1, {{"a", 1}}, {{"cl_device", "X"}, {"num_cpus", "2"}});
  store.Add(1, {{"a", 1}}, {{"cl_device", "X"}, {"num_cpus", "8"}});
  store.Add(1, {{"a", 1}}, {{"cl_device", "X"}, {"num_cpus", "8"}, {"record_label", "clang"}});
  for (const std::string clock : {"device", "wall"}) {
    store.Add({.rows = {{.name = "a", .real_seconds = 1, .fields = results::Fields({{"clock", clock}})}}});
  }
  const Store loaded = Load(store);
  const auto named = [](const std::string& name) { return testing::Field(&Series::device, name); };
  ASSERT_THAT(loaded.series,
              ElementsAre(named("X (2 CPUs)"), named("X (8 CPUs)"), named("X [clang]"), testing::_));
  EXPECT_EQ(loaded.series[3].tracks.size(), 2);
}

TEST(History, TellsWhetherAStepStillStands) {
  ScratchStore store;
  store.Add(8, {{"a", 1}, {"b", 1}, {"c", 1}});
  store.Add(8, {{"a", 4}, {"b", 3}, {"c", 2}});
  store.Add(12, {{"a", 1}, {"b", 2}});
  using enum Standing;
  EXPECT_THAT(Standings(store), ElementsAre(kUndone, kStands, kRemoved, kStands, kStands));
}

TEST(History, NamesOneCommitOrOffersToBisect) {
  const test::ScratchRepository repository;
  ScratchStore store;
  std::vector<Commit> commits;
  for (int i = 0; i < 13; ++i) {
    commits.push_back(repository.CommitAll(fmt::format("Change {}", i)));
    if (i != 8) store.Add(1, {{"a", i < 4 ? 1 : i < 8 ? 2 : 4}}, {{"git_commit", commits.back().hash}});
  }
  const Completed history = Clgauge({"history", store.path()}, {}, repository.path());
  EXPECT_EQ(history.exit.status, 1);
  EXPECT_THAT(history.out, HasSubstr(commits[4].Describe()));
  EXPECT_THAT(history.out,
              HasSubstr(fmt::format("clgauge bisect {:.7} {:.7}", commits[7].hash, commits[9].hash)));
  EXPECT_THAT(history.out, HasSubstr("▁▁▁▁▃▃▃▃████"));
}

TEST(History, ReportsANewDriverOnce) {
  ScratchStore store;
  store.Add(6, {{"a", 1}, {"b", 2}, {"c", 3}, {"d", 4}}, {{"cl_driver", "550"}});
  store.Add(6, {{"a", 2}, {"b", 4}, {"c", 6}, {"d", 8}}, {{"cl_driver", "<570>"}});
  EXPECT_THAT(Clgauge({"history", store.path(), "--format=markdown"}).out,
              AllOf(HasSubstr("1 step,"), HasSubstr("most rows"), HasSubstr(R"(from 550 to \<570\>)")));
  EXPECT_THAT(Clgauge({"history", store.path(), "--format=json"}).out,
              AllOf(HasSubstr(R"("name": null)"), HasSubstr("006.json"), HasSubstr("<570>")));
}

TEST(History, FailsOnlyForARegressionThatCounts) {
  ScratchStore store;
  store.Add(6, {{"slower", 1}, {"faster", 2}});
  store.Add(6, {{"slower", 1.2}, {"faster", 1}});
  const auto status = [&](const std::string& option) {
    return Clgauge({"history", store.path(), option}).exit.status;
  };
  EXPECT_EQ(status("--recent=6"), 1);
  EXPECT_EQ(status("--recent=5"), 0);
  EXPECT_EQ(status("--ignore=^slower"), 0);
  EXPECT_EQ(status("--threshold=25%"), 0);
}

TEST(History, NamesAnUnreadableFileAndGoesOn) {
  ScratchStore store;
  ReplaceFile(store.path() / "torn.json", R"({"benchmarks": [)");
  EXPECT_EQ(Clgauge({"history", store.path()}).exit.status, 2);
  store.Add(6, {{"a", 1}});
  store.Add(6, {{"a", 2}});
  const Completed history = Clgauge({"history", store.path()});
  EXPECT_EQ(history.exit.status, 1);
  EXPECT_THAT(history.err, HasSubstr("torn.json"));
}

}  // namespace
}  // namespace clgauge::tracking

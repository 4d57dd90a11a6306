#include "tracking/history/history.h"

#include <gmock/gmock.h>

#include "tests/common/program.h"
#include "tests/tracking/scratch_repository.h"
#include "tests/tracking/scratch_store.h"

namespace clgauge::tracking {
namespace {

using test::Clgauge;
using test::ScratchStore;
using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

Store Load(const ScratchStore& store, const std::optional<Repository>& repository = std::nullopt) {
  return LoadStore(ResultFiles(store.path()), repository);
}

History HistoryOf(const ScratchStore& store, const std::optional<Repository>& repository = std::nullopt) {
  return FindHistories(Load(store, repository).series, {}).at(0);
}

std::vector<ShiftStatus> Statuses(const ScratchStore& store) {
  std::vector<ShiftStatus> statuses;
  for (const ChangePoint& point : HistoryOf(store).change_points) {
    for (const Shift& change : point.changes) statuses.push_back(change.status);
  }
  return statuses;
}

TEST(Store, OrdersByTheTrueTimeOfADate) {
  ScratchStore store;
  store.Add(1, {{"a", 3}}, {{"date", "2026-01-01T09:00:00-05:00"}});
  store.Add(1, {{"a", 2}}, {{"date", "2026-01-01T21:00:00.250+09:00"}});
  store.Add(1, {{"a", 4}}, {{"date", "2026-01-01 08:00:00 -0800"}});
  store.Add(1, {{"a", 1}}, {{"date", "2018-05-01 12:00:00"}});
  EXPECT_THAT(Load(store).series.at(0).tracks.at(0).seconds.values, ElementsAre(1, 2, 3, 4));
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
  EXPECT_THAT(Load(store, repository.Open()).series.at(0).tracks.at(0).seconds.values,
              ElementsAre(1, 2, 3, 4));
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

TEST(Store, TellsMachinesApartByTheirCaches) {
  ScratchStore store;
  int count = 0;
  for (const int size : {512, 1024, 512}) {
    ReplaceFile(store.path() / fmt::format("{}.json", ++count),
                fmt::format(R"({{"context": {{"caches": [{{"type": "Unified", "level": 2, "size": {}}}]}},
                                "benchmarks": [{{"name": "a", "real_time": 1}}]}})",
                            1024 * size));
  }
  EXPECT_THAT(Load(store).series, ElementsAre(testing::Field(&Series::device, HasSubstr("L2 512 KiB")),
                                              testing::Field(&Series::device, HasSubstr("L2 1024 KiB"))));
}

TEST(Store, TellsCardsAndArmHostsApartAndKeepsOlderFilesInTheirSeries) {
  ScratchStore store;
  const auto add = [&](results::Fields::Members context) {
    context.insert(context.end(), {{"cl_device", "gfx1100"}, {"clgauge_version", "any"}});
    store.Add({.context = results::Fields(context), .rows = {{.name = "a", .real_seconds = 1}}});
    return Load(store).series.size();
  };
  EXPECT_EQ(add({{"cpu_model", ""}}), 1);
  EXPECT_EQ(add({{"cpu_model", "N1"}, {"cl_board", "XTX"}, {"cl_memory_bytes", 24e9}}), 1);
  EXPECT_EQ(add({{"cpu_model", "N1"}, {"cl_board", "XTX"}, {"cl_memory_bytes", 23.9e9}}), 1);
  // From here on the first file could be of either.
  EXPECT_EQ(add({{"cpu_model", "N1"}, {"cl_board", "XT"}, {"cl_memory_bytes", 24e9}}), 3);
  EXPECT_EQ(add({{"cpu_model", "N1"}, {"cl_board", "XT"}, {"cl_memory_bytes", 16e9}}), 4);
  EXPECT_EQ(add({{"cpu_model", "V2"}, {"cl_board", "XT"}, {"cl_memory_bytes", 16e9}}), 5);
}

TEST(History, TellsWhetherAChangeStillStands) {
  ScratchStore store;
  store.Add(8, {{"a", 1}, {"b", 1}, {"c", 1}});
  store.Add(8, {{"a", 4}, {"b", 3}, {"c", 2}});
  store.Add(12, {{"a", 1}, {"b", 2}});
  using enum ShiftStatus;
  EXPECT_THAT(Statuses(store), ElementsAre(kUndone, kStands, kRemoved, kStands, kStands));
}

TEST(History, ListsWhatStandsWorstFirstWithAFailingRowAhead) {
  ScratchStore store;
  store.Add(6, {{"fails", 1}, {"partly mended", 1}, {"twice", 1}});
  store.Add(6, {{"fails", 1}, {"partly mended", 10}, {"twice", 1.5}});
  store.Add(6, {{"fails", 1}, {"partly mended", 1.5}, {"twice", 3}});
  store.Add({.rows = {{.name = "fails", .outcome = results::Outcome::kFailed}}});
  const auto ratio = [](auto matcher) { return testing::Property(&Regression::Ratio, matcher); };
  EXPECT_THAT(HistoryOf(store).regressions,
              ElementsAre(ratio(std::nullopt), ratio(Optional(DoubleNear(3, 1e-6))),
                          ratio(Optional(DoubleNear(1.5, 1e-6)))));
  store.Add(1, {{"fails", 1}});
  EXPECT_EQ(HistoryOf(store).regressions.size(), 2);
}

TEST(History, IsNotMisledByAMergedBranch) {
  const test::ScratchRepository repository;
  ScratchStore store;
  const auto record = [&](int commits, double seconds) {
    for (int i = 0; i < commits; ++i) {
      const Commit commit = repository.CommitAll(fmt::format("{} of {}", i, commits));
      store.Add(1, {{"a", seconds}}, {{"GIT_COMMIT_HASH", ShortHash(commit.hash)}});
    }
  };
  record(4, 1);
  repository.Git({"checkout", "-b", "side", "HEAD~"});
  record(9, 1);
  repository.Git({"checkout", "main"});
  record(3, 2);
  const std::string culprit = repository.Git({"rev-parse", "HEAD~2"});
  repository.Git({"merge", "-m", "merge", "side"});
  // This branch never parts from the main line, so its runs count.
  repository.Git({"checkout", "-b", "straight"});
  record(2, 2);
  repository.Git({"checkout", "main"});
  repository.Git({"merge", "--no-ff", "-m", "merge", "straight"});
  record(1, 2);

  const History history = HistoryOf(store, repository.Open());
  EXPECT_EQ(history.series.side_branch_runs, 9);
  ASSERT_EQ(history.change_points.size(), 1);
  EXPECT_EQ(history.series.runs[history.change_points[0].place.run].commit.hash, culprit);
}

TEST(History, ReportsOnceWhatSeveralMachinesSaw) {
  ScratchStore store;
  for (int run = 0; run < 12; ++run) {
    store.Add(1, {{"a", run < 6 ? 1 : 2}, {"b", 1}}, {{"cpu_model", "X"}});
    store.Add(1, {{"a", run < 6 ? 3 : 5}, {"b", run < 6 ? 1 : 2}}, {{"cpu_model", "Y"}});
  }
  const std::vector<History> histories = FindHistories(Load(store).series, {});
  EXPECT_THAT(histories.at(0).change_points.at(0).changes.at(0).also_on, ElementsAre("Y"));
  EXPECT_THAT(histories.at(1).change_points.at(0).changes,
              ElementsAre(testing::Field(&Shift::is_repeat, false), testing::Field(&Shift::is_repeat, true)));
}

TEST(History, KeysThatChangeInEveryRunAreNoNews) {
  ScratchStore store;
  for (int run = 0; run < 12; ++run) {
    store.Add(1, {{"a", run < 6 ? 1 : 2}},
              {{"job", std::to_string(run)}, {"compiler", run < 6 ? "12" : "13"}});
  }
  EXPECT_THAT(HistoryOf(store).change_points.at(0).context, ElementsAre(testing::Key("compiler")));
}

TEST(History, ReportsANewDriverOnce) {
  ScratchStore store;
  store.Add(6, {{"a", 1}, {"b", 2}, {"c", 3}, {"d", 4}}, {{"cl_driver", "550"}});
  store.Add(6, {{"a", 2}, {"b", 4}, {"c", 6}, {"d", 8}}, {{"cl_driver", "<570>"}});
  EXPECT_THAT(Clgauge({"history", store.path(), "--format=markdown"}).out,
              AllOf(HasSubstr("most rows (4)"), HasSubstr(R"(from 550 to \<570\>)")));
  EXPECT_THAT(Clgauge({"history", store.path(), "--format=json"}).out,
              AllOf(HasSubstr(R"("name": null)"), HasSubstr("006.json"), HasSubstr("<570>")));
}

TEST(History, HalfOfTheRowsAreNotMost) {
  ScratchStore store;
  store.Add(6, {{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}});
  store.Add(4, {{"a", 2}, {"b", 2}, {"c", 1}, {"d", 1}});
  store.Add(9, {{"a", 2}, {"b", 2}, {"c", 1}, {"d", 2}});
  const History history = HistoryOf(store);
  EXPECT_EQ(history.regressions.size(), 3);
  for (const ChangePoint& point : history.change_points) {
    for (const Shift& change : point.changes) {
      EXPECT_TRUE(change.track);
      EXPECT_NEAR(change.ratio, 2, 1e-6);
    }
  }
}

TEST(History, NamesARowThatIsFarSlowerOfLateWithoutFailing) {
  ScratchStore store;
  store.Add(4, {{"spiky", 1}, {"steady", 1}});
  store.Add(1, {{"spiky", 10}, {"steady", 1}});
  store.Add(4, {{"spiky", 1}, {"steady", 1}});
  store.Add(2, {{"spiky", 10}, {"steady", 10}});
  const History history = HistoryOf(store);
  EXPECT_THAT(history.suspects, ElementsAre(testing::FieldsAre(1, 2, 10)));
  EXPECT_FALSE(HasRegression({history}));
}

TEST(History, NamesRowsThatAreGoneAndFailsIfMostAre) {
  ScratchStore store;
  store.Add(6, {{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}});
  store.Add(1, {{"a", 1}, {"b", 1}, {"c", 1}});
  EXPECT_THAT(HistoryOf(store).missing, ElementsAre(3));
  EXPECT_FALSE(HasRegression({HistoryOf(store)}));
  store.Add(1, {{"a", 1}});
  EXPECT_TRUE(HasRegression({HistoryOf(store)}));
  EXPECT_EQ(Clgauge({"history", store.path(), "--allow-removed"}).exit.status, 0);
  store.Add(1, {});
  EXPECT_EQ(Clgauge({"history", store.path(), "--allow-removed"}).exit.status, 1);
  store.Add(1, {{"a", 1}, {"b", 1}, {"c", 1}});
  EXPECT_FALSE(HasRegression({HistoryOf(store)}));
}

TEST(History, LosesNoRowToAFilter) {
  ScratchStore store;
  store.Add(4, {{"a", 1}, {"b", 1}, {"c", 1}}, {{"record_selection", "all"}});
  store.Add(1, {{"a", 1}}, {{"record_selection", "one"}});
  EXPECT_FALSE(HasRegression({HistoryOf(store)}));
  EXPECT_EQ(Clgauge({"compare", store.path(), store.path() / "004.json"}).exit.status, 0);
}

TEST(History, MissesNoRowOfProgramsThatTakeTurns) {
  ScratchStore store;
  for (int night = 0; night < 4; ++night) {
    store.Add(1, {{"a", 1}, {"b", 1}, {"c", 1}});
    store.Add(1, {{"d", 1}});
  }
  EXPECT_THAT(HistoryOf(store).missing, ElementsAre());
}

TEST(History, ListsEveryRowIfAsked) {
  ScratchStore store;
  std::map<std::string, double> rows;
  for (int row = 0; row < 30; ++row) rows[fmt::format("row{}", 10 + row)] = 1;
  store.Add(2, rows);
  store.Add(1, {{"row10", 1}});
  EXPECT_THAT(Clgauge({"history", store.path()}).out, testing::Not(HasSubstr("row39")));
  EXPECT_THAT(Clgauge({"history", store.path(), "--all"}).out, HasSubstr("row39"));
}

TEST(Store, KeepsArgumentsApartAndTakesInPlainRuns) {
  ScratchStore store;
  const auto add = [&](std::map<std::string, std::string> context) {
    context.emplace("cpu_caches", "L2 512 KiB");
    store.Add(1, {{"a", 1}}, context);
    return Load(store).series.size();
  };
  EXPECT_EQ(add({{"cpu_model", "X"}, {"record_id", "of 0.2.0"}}), 1);
  EXPECT_EQ(add({{"cpu_model", "X"}, {"record_arguments", "small"}}), 1);
  EXPECT_EQ(add({}), 1);
  EXPECT_EQ(Load(store).series[0].device, "X");
  EXPECT_EQ(add({{"cpu_model", "X"}, {"record_arguments", "large"}}), 2);
  EXPECT_EQ(add({{"cpu_caches", "L2 1024 KiB"}}), 3);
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

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/families/made_up_run.h"

namespace clgauge::families {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::Pair;

using Figures = std::map<std::string, double>;

Figures Gains(std::string_view family, const Device& device, const Times& times) {
  Figures gains;
  for (const Lesson& lesson : FindingsFor(family, device, times).lessons) gains[lesson.id] = lesson.gain;
  return gains;
}

// Each fact's figures, by its id.
std::map<std::string, Figures> Facts(std::string_view family, const Times& times) {
  std::map<std::string, Figures> facts;
  for (const Fact& fact : FindingsFor(family, MadeUpGpu(), times).facts) {
    for (const auto& [name, figure] : fact.figures) facts[fact.id][name] = figure.value;
  }
  return facts;
}

auto Is(const std::string& name, double value) { return Pair(name, DoubleNear(value, 1e-9 * value)); }

TEST(Lessons, NameTheRowsAndTheKernel) {
  const std::vector<Lesson> lessons =
      FindingsFor("access", MadeUpGpu(),
                  {{"strided/n:64/stride:2", 2}, {"strided/n:64/stride:32", 12}, {"coalesced/n:64", 1}})
          .lessons;
  ASSERT_EQ(lessons.size(), 1);
  EXPECT_EQ(lessons[0].gain, 12);
  EXPECT_EQ(lessons[0].slow.Name(), "access/strided/n:64/stride:32/manual_time");
  EXPECT_EQ(lessons[0].file, "kernels/access.cl");
  EXPECT_EQ(lessons[0].kernel, "coalesced");
}

TEST(Lessons, NeedBothRows) { EXPECT_THAT(Gains("access", MadeUpGpu(), {{"coalesced/n:64", 1}}), IsEmpty()); }

TEST(Lessons, CompareLikeWithLikeAtTheLargestSize) {
  EXPECT_THAT(Gains("contention", MadeUpGpu(),
                    {{"global_int/n:8/slots:1", 3},
                     {"tuned/n:8/slots:1", 1},
                     {"global_int/n:4096/slots:1", 300},
                     {"tuned/n:4096/slots:1", 2},
                     {"global_int/n:4096/slots:64", 10},
                     {"tuned/n:4096/slots:64", 2}}),
              ElementsAre(Is("sum_first", 150)));
}

TEST(Lessons, CompareRatesAcrossSizes) {
  EXPECT_THAT(Gains("occupancy", MadeUpGpu(),
                    {{"work_items/items:256", 256}, {"work_items/items:1048573", 10485.73}}),
              ElementsAre(Is("many_work_items", 100)));
}

TEST(Lessons, SuitTheKindOfDevice) {
  const Times arrays{{"private/items:8/index:random/length:256", 124},
                     {"local/items:8/index:random/length:256", 1}};
  EXPECT_THAT(Gains("arrays", MadeUpGpu(), arrays), ElementsAre(Is("local_array", 124)));
  EXPECT_THAT(Gains("arrays", MadeUpCpu(), arrays), IsEmpty());

  const Times uploads{{"pageable/direction:upload/bytes:4000", 3}, {"pinned/direction:upload/bytes:4000", 1}};
  EXPECT_THAT(Gains("transfer", MadeUpGpu(), uploads), ElementsAre(Is("transfers", 3)));
  EXPECT_THAT(Gains("transfer", MadeUpSmallGpu(), uploads), IsEmpty());
}

TEST(Lessons, RankByGainWithEachTechniqueOnce) {
  const std::vector<FamilyFindings> findings{
      {.lessons = {{.id = "vectors", .gain = 10},
                   {.id = "harmful", .gain = 0.01},
                   {.id = "tiles", .gain = 20}}},
      {.lessons = {{.id = "vectors", .gain = 40}, {.id = "noise", .gain = 1.1}}}};
  std::vector<std::pair<std::string, double>> ranked;
  for (const Lesson& lesson : RankLessons(findings)) ranked.emplace_back(lesson.id, lesson.gain);
  EXPECT_THAT(ranked, ElementsAre(Is("vectors", 40), Is("tiles", 20)));
}

TEST(Occupancy, NamesTheSizesThatSuffice) {
  auto facts = Facts("occupancy", {{"work_items/items:10", 1},
                                   {"work_items/items:90", 1},
                                   {"work_items/items:1000", 10},
                                   {"local_size/items:1000/local:1", 64},
                                   {"local_size/items:1000/local:32", 1.1},
                                   {"local_size/items:1000/local:256", 1}});
  EXPECT_THAT(facts["enough_items"], ElementsAre(Is("enough", 90), Is("share", 0.9)));
  EXPECT_THAT(facts["enough_local"], Contains(Is("enough", 32)));
}

// By the times of `divergent` at each run, where `uniform` takes 1.
std::map<std::string, Figures> DivergenceFacts(const std::map<int, double>& seconds) {
  Times times{{"uniform/n:1024", 1}};
  for (const auto& [run, time] : seconds)
    times.emplace_back(fmt::format("divergent/n:1024/run:{}", run), time);
  return Facts("divergence", times);
}

TEST(Divergence, FindsTheWidth) {
  for (const int width : {4, 16, 32, 64}) {
    std::map<int, double> seconds;
    for (int run = 1; run <= 128; run *= 2) seconds[run] = run < width ? 1.9 : 1.05;
    EXPECT_THAT(DivergenceFacts(seconds)["width"], ElementsAre(Is("width", width)));
  }
}

TEST(Divergence, ClaimsNoWidthThatTheTimesDoNotShow) {
  const std::map<int, double> level{{1, 1.1}, {2, 1}, {4, 1.2}};
  const std::map<int, double> spike{{1, 1}, {2, 2}, {4, 1}};
  const std::map<int, double> always_slow{{1, 2}, {2, 2}};
  const std::map<int, double> gap{{1, 2}, {64, 1}};
  const std::map<int, double> one_slow{{1, 2}, {2, 1}, {4, 1}};
  const std::map<int, double> threes{{6, 2}, {12, 2}, {24, 1}};
  for (const auto& seconds : {level, spike, always_slow, gap, one_slow, threes}) {
    EXPECT_THAT(DivergenceFacts(seconds), Not(Contains(Key("width"))));
  }
}

std::map<std::string, Figures> CacheFacts(double driver_cache, double binary_cache) {
  return Facts("compile", {{"cold/program:small", 0.3},
                           {"driver_cache/program:small", driver_cache},
                           {"binary_cache/program:small", binary_cache}});
}

TEST(Compile, AdvisesASavedBinaryOnlyWhereItBeatsASecondRun) {
  EXPECT_THAT(CacheFacts(0.02, 0.003), ElementsAre(Key("binary_cache_pays")));
  EXPECT_THAT(CacheFacts(0, 0.1), ElementsAre(Key("binary_cache_pays")));
  EXPECT_THAT(CacheFacts(0.004, 0.1), ElementsAre(Key("driver_cache_suffices")));
  EXPECT_THAT(CacheFacts(0.002, 0.001), ElementsAre(Key("driver_cache_suffices")));
  EXPECT_THAT(CacheFacts(0, 0.29), ElementsAre(Key("no_cache_pays")));
}

TEST(Compile, AdvisesNoCacheWhenAFilterLeftTheDriversOut) {
  EXPECT_THAT(Facts("compile", {{"cold/program:small", 0.3}, {"binary_cache/program:small", 0.1}}),
              IsEmpty());
}

TEST(EndToEnd, FindsTheCrossingByTheBestWayToMoveTheData) {
  Times times{{"tbb/work:black_scholes/n:10", 1},   {"warm/work:black_scholes/n:10", 5},
              {"tbb/work:black_scholes/n:100", 10}, {"warm/work:black_scholes/n:100", 50},
              {"tbb/work:black_scholes/n:999", 99}, {"warm/work:black_scholes/n:999", 495}};
  EXPECT_THAT(Facts("end_to_end", times),
              ElementsAre(Pair("no_crossing_black_scholes", Contains(Is("speedup", 0.2)))));
  times.insert(times.end(),
               {{"pinned/work:black_scholes/n:100", 5}, {"overlapped/work:black_scholes/n:999", 33}});
  EXPECT_THAT(Facts("end_to_end", times)["crossing_black_scholes"],
              ElementsAre(Is("from", 100), Is("largest", 999), Is("speedup", 3)));
}

TEST(Math, GivesTheErrorBesideTheFasterForm) {
  const auto facts =
      Facts("math", {{"precise/n:1/fn:sin", 1}, {"relaxed/n:1/fn:sin", 0.125}, {"native/n:1/fn:sin", 0.5}});
  EXPECT_THAT(facts, ElementsAre(Pair("relaxed_sin", ElementsAre(Is("error", 8), Is("precise_error", 1),
                                                                 Is("speedup", 8)))));
}

TEST(Launch, GivesTheTimeOfOneLaunch) {
  EXPECT_THAT(
      Facts("launch", {{"finish_each/launches:100", 1e-3}, {"batched/launches:100", 2e-4}})["one_launch"],
      ElementsAre(Is("batched", 2e-6), Is("launches", 100), Is("waited", 1e-5)));
}

}  // namespace
}  // namespace clgauge::families

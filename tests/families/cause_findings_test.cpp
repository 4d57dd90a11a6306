#include <gmock/gmock.h>

#include "tests/families/made_up_run.h"

namespace clgauge::families {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr auto kCpu = DeviceType::kCpu;
constexpr auto kGpu = DeviceType::kGpu;

std::string ArraysFinding(DeviceType type, double private_seconds) {
  return FindingOf("arrays", type,
                   {{"private/items:8/index:random/length:256", private_seconds},
                    {"local/items:8/index:random/length:256", 1},
                    {"private/items:8/index:uniform/length:256", 1},
                    {"local/items:8/index:uniform/length:256", 1}});
}

TEST(ArraysFinding, AdvisesLocalMemoryOnlyWhereItWins) {
  EXPECT_THAT(ArraysFinding(kGpu, 124),
              AllOf(HasSubstr("random indices into 256 elements, local is 124× as fast as private"),
                    HasSubstr("uniform indices into 256 elements, local is about as fast as private"),
                    HasSubstr("belongs in local memory")));
  EXPECT_THAT(ArraysFinding(kGpu, 1), HasSubstr("does not pay"));
  EXPECT_THAT(ArraysFinding(kCpu, 1.3), Not(HasSubstr("belongs in local memory")));
}

std::string SpigotFinding(double local_seconds) {
  return FindingOf("spigot", kGpu,
                   {{"private/items:1", 20},
                    {"local/items:1", local_seconds},
                    {"tbb/items:1", 1},
                    {"private/items:1000", 40, 1000},
                    {"local/items:1000", 160, 1000}});
}

TEST(SpigotFinding, TellsTooFewWorkItemsFromTheArray) {
  EXPECT_THAT(SpigotFinding(20),
              AllOf(HasSubstr("20.0× slower than one CPU thread"), HasSubstr("Too few work-items cost 500×"),
                    HasSubstr("array is not the cause"), HasSubstr("4.00× slower than")));
  EXPECT_THAT(SpigotFinding(10), HasSubstr("The private array costs 2.00×"));
}

TEST(OccupancyFinding, NamesTheSizesThatSuffice) {
  EXPECT_THAT(FindingOf("occupancy", kGpu,
                        {{"work_items/items:10", 1, 10},
                         {"work_items/items:90", 1, 90},
                         {"work_items/items:1000", 10, 1000},
                         {"local_size/items:1000/local:1", 64},
                         {"local_size/items:1000/local:32", 1.1},
                         {"local_size/items:1000/local:256", 1}}),
              AllOf(HasSubstr("90 work-items reach 90% of the best rate, and 10 only 10%"),
                    HasSubstr("Groups of 1 are 64.0× slower"), HasSubstr("groups of 32 already reach 91%")));
}

TEST(OccupancyFinding, SaysWhenNothingMatters) {
  EXPECT_THAT(FindingOf("occupancy", kCpu,
                        {{"local_size/items:7/local:1", 1.1},
                         {"local_size/items:7/local:64", 1},
                         {"awkward_size/items:7", 1},
                         {"padded_size/items:7", 1}}),
              AllOf(HasSubstr("matters little from 1 to 64"), Not(HasSubstr("divides the global size"))));
}

TEST(OccupancyFinding, IsSilentOnPaddingASizeThatIsRound) {
  EXPECT_EQ(FindingOf("occupancy", kGpu, {{"awkward_size/items:1024", 1}, {"padded_size/items:1024", 1}}),
            "");
}

// The times of `divergent` by its run, where `uniform` takes 1.
std::string DivergenceFinding(const std::map<int, double>& seconds) {
  std::vector<MadeUpRow> rows{{"uniform/n:1024", 1}};
  for (const auto& [run, time] : seconds) rows.push_back({fmt::format("divergent/n:1024/run:{}", run), time});
  return FindingOf("divergence", kGpu, rows);
}

TEST(DivergenceFinding, FindsTheWidth) {
  for (const int width : {4, 16, 32, 64}) {
    std::map<int, double> seconds;
    for (int run = 1; run <= 128; run *= 2) seconds[run] = run < width ? 1.9 : 1.05;
    EXPECT_THAT(DivergenceFinding(seconds), HasSubstr(fmt::format("runs {} work-items in step", width)));
  }
}

TEST(DivergenceFinding, ClaimsNoWidthThatTheTimesDoNotShow) {
  const std::map<int, double> level{{1, 1.1}, {2, 1}, {4, 1.2}};
  const std::map<int, double> spike{{1, 1}, {2, 2}, {4, 1}};
  const std::map<int, double> always_slow{{1, 2}, {2, 2}};
  const std::map<int, double> gap{{1, 2}, {64, 1}};
  const std::map<int, double> one_slow{{1, 2}, {2, 1}, {4, 1}};
  const std::map<int, double> threes{{6, 2}, {12, 2}, {24, 1}};
  for (const auto& seconds : {level, spike, always_slow, gap, one_slow, threes}) {
    EXPECT_THAT(DivergenceFinding(seconds),
                AllOf(HasSubstr("uniform"), Not(HasSubstr("work-items in step"))));
  }
}

TEST(ContentionFinding, ComparesLikeSizesAtTheFewestSlots) {
  EXPECT_THAT(FindingOf("contention", kGpu,
                        {{"global_float/n:8/slots:1", 500},
                         {"global_int/n:8/slots:1", 1},
                         {"global_float/n:8/slots:64", 2},
                         {"global_int/n:8/slots:64", 1},
                         {"global_int/n:4096/slots:1", 300},
                         {"reduce_first/n:4096/slots:1", 2},
                         {"global_int/n:4096/slots:64", 10},
                         {"reduce_first/n:4096/slots:64", 2}}),
              AllOf(HasSubstr("30.0×"), HasSubstr("500× as fast as global_float"),
                    HasSubstr("150× as fast as global_int")));
}

TEST(MathFinding, GivesTheErrorBesideEachGain) {
  const auto error = [](double ulp) { return std::map<std::string, double>{{"error_ulp", ulp}}; };
  EXPECT_THAT(FindingOf("math", kGpu,
                        {{"precise/n:1/fn:sin", 8, 1, error(1.5)},
                         {"native/n:1/fn:sin", 1, 1, error(40)},
                         {"precise/n:1/fn:sqrt", 1, 1, error(1)},
                         {"native/n:1/fn:sqrt", 1, 1, error(1)}}),
              AllOf(HasSubstr("sin 8.00× (error 40.0 ULP, from 1.50)"), HasSubstr("gains nothing for sqrt")));
}

TEST(LaunchFinding, GivesTheTimeOfOneLaunch) {
  EXPECT_THAT(FindingOf("launch", kGpu,
                        {{"finish_each/launches:100", 1e-3, 100}, {"batched/launches:100", 2e-4, 100}}),
              HasSubstr("costs 10.0 µs if the host waits for it, and 2.00 µs in a batch of 100"));
}

TEST(TransferFinding, SaysWhenThereIsNoBus) {
  const std::vector<MadeUpRow> rows{{"pageable/direction:upload/bytes:4000", 3},
                                    {"pinned/direction:upload/bytes:4000", 1}};
  EXPECT_THAT(FindingOf("transfer", kGpu, rows),
              AllOf(HasSubstr("pinned is 3.00× as fast"), Not(HasSubstr("plain copy"))));
  EXPECT_THAT(FindingOf("transfer", kCpu, rows), HasSubstr("plain copy"));
}

}  // namespace
}  // namespace clgauge::families

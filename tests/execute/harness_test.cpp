#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "execute/prepared_case.h"
#include "measure/summary.h"
#include "model/selection.h"
#include "results/ratios.h"

namespace clgauge {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Adds 1 to each element of "values", by the kernel with this body.
Case Increment(std::size_t count, const std::string& body) {
  const auto oracle = [](const Arrays& inputs) {
    return std::vector{ExpectEach<int>(
        "values", [before = inputs.In<int>("values")](std::size_t i) { return Expected{before[i] + 1.0}; })};
  };
  return {
      .problem = {.buffers = {InOut<int>("values", count, Uniform(-1000, 1000))}, .oracle = oracle},
      .method = {.program = {.epilogue = "kernel void increment(global int* values, int bad) {" + body + "}"},
                 .steps = {Launch{"increment", {count}, {1}, {"values", Int(0)}}}}};
}

void RunAndVerify(const Case& described, int runs = 1) {
  static DeviceContext& context = *new DeviceContext("");  // outlives the driver's own exit handlers
  Instance instance(described.problem);
  PreparedCase trial(context, described, instance);
  for (int i = 0; i < runs; ++i) trial.Run();
  trial.Verify();
}

Case WithBadIndex(Case described, std::int64_t index) {
  std::get<Launch>(described.method.steps[0]).arguments[1] = ScalarOf(static_cast<std::int32_t>(index));
  return described;
}

TEST(PreparedCase, RestoresWhatAKernelChanges) {
  EXPECT_NO_THROW(RunAndVerify(Increment(131, "++values[get_global_id(0)];"), 3));
}

RC_GTEST_PROP(PreparedCase, NamesAnyOneWrongElement, ()) {
  const auto count = *rc::gen::inRange<std::size_t>(1, 5000);
  const auto bad = *rc::gen::inRange<std::int64_t>(0, static_cast<std::int64_t>(count));
  const Case described =
      WithBadIndex(Increment(count, "values[get_global_id(0)] += get_global_id(0) != bad;"), bad);
  EXPECT_THAT([&] { RunAndVerify(described); },
              ThrowsMessage<WrongResult>(HasSubstr(fmt::format("values[{}]", bad))));
}

RC_GTEST_PROP(PreparedCase, NamesAnyStrayWriteWithinAPage, ()) {
  const auto count = *rc::gen::inRange<std::int64_t>(1, 500);
  const auto distance = *rc::gen::inRange<std::int64_t>(0, 1024);
  const std::int64_t bad = *rc::gen::arbitrary<bool>() ? count + distance : -1 - distance;
  const Case described =
      WithBadIndex(Increment(static_cast<std::size_t>(count),
                             "++values[get_global_id(0)]; if (get_global_id(0) == 0) ++values[bad];"),
                   bad);
  EXPECT_THAT([&] { RunAndVerify(described); },
              ThrowsMessage<StrayWrite>(HasSubstr(fmt::format("values[{}]", bad))));
}

TEST(PreparedCase, PoisonsAllOfABufferThatIsFilledInParts) {
  Case described = Increment(1, "");
  described.method.buffers = {Scratch<float>("large", (1 << 28) + 1001)};
  DeviceContext context("");
  Instance instance(described.problem);
  PreparedCase trial(context, described, instance);
  const HostArray contents = trial.Read("large");
  const std::span<const float> large = contents.As<const float>();
  for (const std::span<const float> end : {large.first(2000), large.last(2000)}) {
    EXPECT_TRUE(std::ranges::all_of(end, [](float value) { return std::isnan(value); }));
  }
}

TEST(Summary, IgnoresInterruptionsAndFalseEvents) {
  std::vector<Timing> iterations(20, {.wall_seconds = 3, .device_seconds = 2});
  iterations[4] = {.wall_seconds = 90, .device_seconds = 80};
  const Work work{.bytes = 10, .flops = 4, .shown = Rate::kFlops};
  const results::Row row = Summarize(iterations, work, true);
  EXPECT_EQ(row.real_seconds, 2);
  EXPECT_EQ(row.fields.Number("bytes_per_second"), 5);
  EXPECT_EQ(results::ShownRate(row.fields), 2);

  for (std::size_t i = 0; i < 3; ++i) iterations[i].device_seconds = 4;  // longer than the wall time
  EXPECT_EQ(Summarize(iterations, work, true).real_seconds, 3);
}

std::vector<std::string> Planned(const Selection& selection) {
  const std::vector<Family> families{
      {.name = "f",
       .axes = {{.name = "n"}, {.name = "tile", .method_only = true}},
       .points =
           [](const Device&) {
             return DefaultPoints{Grid({{"n", {90}}, {"tile", {2}}}), Grid({{"n", {8}}, {"tile", {2}}})};
           },
       .variants = {
           {.name = "slow", .covers = [](const Point& at, const Device&) { return at.Size("n") < 10; }},
           {.name = "tbb", .ignored_axes = {"tile"}}}}};
  std::vector<std::string> names;
  for (const PlannedRow& row : PlanRows(families, {}, selection))
    names.push_back(row.name.substr(0, row.name.rfind('/')));
  return names;
}

TEST(Plan, GoesProblemByProblemWithTheBaselineFirst) {
  EXPECT_THAT(Planned({}), ElementsAre("f/tbb/n:8", "f/slow/n:8/tile:2", "f/tbb/n:90"));
  EXPECT_THAT(Planned({.quick = true}), ElementsAre("f/tbb/n:90"));
  EXPECT_THAT(Planned({.filter = "-tbb"}), ElementsAre("f/slow/n:8/tile:2"));
}

TEST(Plan, RunsSlowVariantsAtTheSizesAskedFor) {
  EXPECT_THAT(Planned({.settings = {"n=500"}}), ElementsAre("f/tbb/n:500", "f/slow/n:500/tile:2"));
  EXPECT_THAT(Planned({.filter = "slow", .settings = {"tile=4,1"}}),
              ElementsAre("f/slow/n:8/tile:1", "f/slow/n:8/tile:4"));
}

results::Row Timed(const std::string& name, double seconds, results::Fields::Members fields = {}) {
  return {
      .name = name + "/manual_time", .real_seconds = seconds, .fields = results::Fields(std::move(fields))};
}

TEST(Ratios, TakeTheTighterCeilingWhateverTheOrder) {
  const std::string copy = "device_copy";
  const std::string f32 = "device_f32";
  results::Document run{
      .rows = {Timed("f/a/n:1/tile:2", 4,
                     {{"memory_ceiling", copy},
                      {"memory_bytes", 100.0},
                      {"arithmetic_ceiling", f32},
                      {"flops_per_second", 10.0}}),
               Timed("f/tbb/n:1", 8), Timed("f/tbb/n:2", 1),
               Timed("s/tuned", 1,
                     {{"measures_ceiling", copy}, {"memory_ceiling", copy}, {"memory_bytes", 50.0}})}};
  results::AddRatios(run);
  EXPECT_FALSE(run.rows[0].fields.Has("ceiling_fraction"));  // the other ceiling might be the tighter
  run.context.Set("ceiling_device_f32", 100.0);
  results::AddRatios(run);
  EXPECT_EQ(run.rows[0].fields.Number("ceiling_fraction"), 0.5);
  EXPECT_EQ(run.rows[0].fields.Number("speedup_vs_tbb"), 2);
}

TEST(Findings, SayWhenTheCureDoesNotHelp) {
  const auto said = [](double cured_seconds) {
    const results::Document run{.rows = {Timed("f/slow/n:8", 6), Timed("f/cure/n:8", cured_seconds)}};
    return Contrast("cure", "slow", "it helps")(Readings(run, "f"));
  };
  EXPECT_EQ(said(2), "cure is 3.00× as fast as slow (n = 8): it helps.");
  EXPECT_THAT(said(5.9), HasSubstr("about as fast as slow (n = 8): the change gains nothing"));
  EXPECT_THAT(said(12), HasSubstr("2.00× slower than slow"));
}

}  // namespace
}  // namespace clgauge

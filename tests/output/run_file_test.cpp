#include "output/run_file.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "results/read.h"
#include "support/files.h"

namespace clgauge {
namespace {

Measurement AnyMeasurement() {
  if (*rc::gen::inRange(0, 4) == 0) return {.error = RowError{RowError::Kind::kCrash, "with \"]}\nin it"}};
  Measurement measurement{.work = {.bytes = *rc::gen::element(0.0, 8.0)},
                          .remarks = {.label = *rc::gen::element<std::string>("", "[a,b]")}};
  measurement.repetitions.assign(*rc::gen::inRange<std::size_t>(1, 4), {.iterations = 1, .seconds = 0.25});
  return measurement;
}

RC_GTEST_PROP(RunFile, IsAfterEachRowWhatAWholeWriteWouldBe, ()) {
  const RunFormat format = *rc::gen::element(RunFormat::kJson, RunFormat::kCsv);
  const ScratchDirectory scratch;
  clgauge::Run run;
  RunFile file(scratch.path() / "result", format, {}, run);
  for (std::size_t row = 0; row < 4; ++row) {
    run.rows.push_back({.id = {"f", "v", {{"n", row}}}, .measurements = {AnyMeasurement()}});
    file.AddLatestOf(row);
    RC_ASSERT(ReadFile(scratch.path() / "result") == Render(run, format, {}));
  }
}

TEST(RunDocument, HasGoogleBenchmarksAggregates) {
  const Measurement measurement{.repetitions = {{.seconds = 1}, {.seconds = 2}, {.seconds = 6}},
                                .work = {.bytes = 12}};
  const clgauge::Run run{.rows = {{.id = {"f", "v"}, .measurements = {measurement}}}};
  const std::vector<results::Row> rows =
      results::ParseDocument(Render(run, RunFormat::kJson, {.has_aggregates_only = true}), "").rows;
  ASSERT_EQ(rows.size(), 4);
  EXPECT_DOUBLE_EQ(rows[0].real_seconds, 3);
  EXPECT_DOUBLE_EQ(rows[1].real_seconds, 2);
  EXPECT_DOUBLE_EQ(rows[2].real_seconds, std::sqrt(7));
  EXPECT_DOUBLE_EQ(rows[3].real_seconds, std::sqrt(7) / 3);
  EXPECT_EQ(rows[1].fields.Number("bytes_per_second"), 6);
}

}  // namespace
}  // namespace clgauge

// What users of earlier releases have stored, and the row names that their scripts and histories know.

#include <gmock/gmock.h>

#include "families/families.h"
#include "model/selection.h"
#include "results/write.h"
#include "support/text.h"
#include "tests/common/suite_run.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;

fs::path Released(const std::string& name) { return SourcePath() / "tests/released" / name; }

TEST(Released, ResultKeepsItsValues) {
  const results::Document stored = results::ReadDocument(Released("0.1.0/result.json"));
  EXPECT_EQ(std::ranges::count(stored.rows, results::Outcome::kSkipped, &results::Row::outcome), 1);
  EXPECT_DOUBLE_EQ(stored.rows.at(0).real_seconds, 0.29393129770992368e-6);
}

class ReleasedResult : public testing::TestWithParam<std::string> {};

TEST_P(ReleasedResult, OpensWhole) {
  const fs::path file = Released(GetParam());
  const results::Document stored = results::ReadDocument(file);
  EXPECT_EQ(stored.context.Text("clgauge_version"), file.parent_path().filename());
  EXPECT_EQ(Split(results::ToJson(stored), '\n').size(), Split(ReadFile(file), '\n').size());

  const ScratchDirectory scratch;
  EXPECT_EQ(Clgauge({"compare", file, file}).exit.status, 0);
  EXPECT_EQ(Clgauge({"report", file, "-o", scratch.path() / "report.html"}).exit.status, 0);
  EXPECT_THAT(ReadFile(scratch.path() / "report.html"),
              testing::HasSubstr(Split(stored.rows.back().name, '/').at(1)));
}

INSTANTIATE_TEST_SUITE_P(Each, ReleasedResult,
                         testing::Values("0.1.0/result.json", "0.2.0/result.json", "0.2.0/profile.json"));

class ReleasedDescription : public testing::TestWithParam<std::string> {};

TEST_P(ReleasedDescription, RunsAndVerifies) {
  const fs::path file = Released(GetParam() + ".toml");
  const SuiteRun run(ShortRun(".", {"--kernel", file, "--benchmark_min_time=1x"}));
  if (run.done.err.find("doesn't support that OpenCL C version") != std::string::npos)
    GTEST_SKIP() << "PoCL 6 refuses the captured program's own option, -cl-std=CL2.0";
  ASSERT_EQ(run.done.exit.status, 0) << run.done.out << run.done.err;
  ASSERT_FALSE(run.result.rows.empty());
  for (const results::Row& row : run.result.rows) {
    EXPECT_THAT(row.name, testing::StartsWith(file.stem().string() + "/opencl/"));
    EXPECT_EQ(row.fields.Number("verified"), 1) << row.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, ReleasedDescription,
                         testing::Values("0.1.0/examples/block_sum", "0.1.0/examples/blur",
                                         "0.1.0/examples/heat", "0.1.0/examples/histogram",
                                         "0.1.0/examples/particles", "0.1.0/examples/saxpy",
                                         "0.2.0/examples/poly", "0.2.0/examples/roots", "0.2.0/capture/dense",
                                         "0.2.0/tuned/poly"));

std::vector<std::string> RowsLostOn(const Device& device, const std::string& released_rows) {
  std::vector<std::string> lost = Split(Trim(ReadFile(Released(released_rows))), '\n');
  for (const PlannedRow& row : PlanRows(families::All(), device, {})) std::erase(lost, row.name);
  // These depend on libraries that a build may do without.
  std::erase_if(lost, [](const std::string& name) {
    return name.starts_with("matmul/clblast") || name.starts_with("matmul/openblas");
  });
  return lost;
}

TEST(Released, DefaultRowsAreStillRun) {
  const Device h200{.type = DeviceType::kGpu,
                    .has_fp64 = true,
                    .compute_units = 132,
                    .max_group_size = 1024,
                    .local_memory_bytes = 48 << 10,
                    .global_memory_bytes = 150'000'000'000,
                    .max_buffer_bytes = 37'500'000'000,
                    .cache_bytes = 4'325'376,
                    .nvidia_compute_capability = 90};
  const Device epyc{.type = DeviceType::kCpu,
                    .has_fp64 = true,
                    .shares_host_memory = true,
                    .compute_units = 2,
                    .max_group_size = 4096,
                    .float_vector_width = 16,
                    .local_memory_bytes = 1 << 20,
                    .global_memory_bytes = 23'000'000'000,
                    .max_buffer_bytes = std::size_t{8} << 30,
                    .cache_bytes = 32 << 20};
  EXPECT_THAT(RowsLostOn(h200, "0.1.0/h200-rows.txt"), testing::IsEmpty());
  EXPECT_THAT(RowsLostOn(epyc, "0.1.0/epyc-rows.txt"), testing::IsEmpty());
}

}  // namespace
}  // namespace clgauge::test

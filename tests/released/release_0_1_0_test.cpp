// What users of 0.1.0 have stored, and the row names that their scripts and histories know.

#include <gmock/gmock.h>

#include "families/families.h"
#include "model/selection.h"
#include "results/write.h"
#include "support/text.h"
#include "tests/common/suite_run.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;

fs::path Released(const std::string& name) { return SourcePath() / "tests/released/0.1.0" / name; }

TEST(Release010, ResultOpensWhole) {
  const results::Document stored = results::ReadDocument(Released("result.json"));
  EXPECT_EQ(stored.context.Text("clgauge_version"), "0.1.0");
  EXPECT_EQ(std::ranges::count(stored.rows, results::Outcome::kSkipped, &results::Row::outcome), 1);
  EXPECT_DOUBLE_EQ(stored.rows.at(0).real_seconds, 0.29393129770992368e-6);
  EXPECT_EQ(Split(results::ToJson(stored), '\n').size(),
            Split(ReadFile(Released("result.json")), '\n').size());

  const ScratchDirectory scratch;
  EXPECT_EQ(Clgauge({"compare", Released("result.json"), Released("result.json")}).exit.status, 0);
  EXPECT_EQ(Clgauge({"report", Released("result.json"), "-o", scratch.path() / "report.html"}).exit.status,
            0);
  EXPECT_THAT(ReadFile(scratch.path() / "report.html"), testing::HasSubstr("coalesced"));
}

class Release010Example : public testing::TestWithParam<std::string> {};

TEST_P(Release010Example, RunsAndVerifies) {
  const SuiteRun run(
      ShortRun(".", {"--kernel", Released("examples/" + GetParam() + ".toml"), "--benchmark_min_time=1x"}));
  ASSERT_EQ(run.done.exit.status, 0) << run.done.out << run.done.err;
  ASSERT_FALSE(run.result.rows.empty());
  for (const results::Row& row : run.result.rows) {
    EXPECT_THAT(row.name, testing::StartsWith(GetParam() + "/opencl/"));
    EXPECT_EQ(row.fields.Number("verified"), 1) << row.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Release010Example,
                         testing::Values("block_sum", "blur", "heat", "histogram", "particles", "saxpy"),
                         [](const auto& info) { return info.param; });

std::vector<std::string> RowsLostOn(const Device& device, const std::string& released_rows) {
  std::vector<std::string> lost = Split(Trim(ReadFile(Released(released_rows))), '\n');
  for (const PlannedRow& row : PlanRows(families::All(), device, {})) std::erase(lost, row.name);
  // These depend on libraries that a build may do without.
  std::erase_if(lost, [](const std::string& name) {
    return name.starts_with("matmul/clblast") || name.starts_with("matmul/openblas");
  });
  return lost;
}

TEST(Release010, DefaultRowsAreStillRun) {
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
  EXPECT_THAT(RowsLostOn(h200, "h200-rows.txt"), testing::IsEmpty());
  EXPECT_THAT(RowsLostOn(epyc, "epyc-rows.txt"), testing::IsEmpty());
}

}  // namespace
}  // namespace clgauge::test

#include "results/read.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "results/write.h"
#include "support/errors.h"

namespace clgauge::results {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kClean = R"({
  "context": {"num_cpus": 2, "caches": [{"type": "Data", "level": 1, "size": 32768}], "load_avg": [0.5], "nothing": null},
  "benchmarks": [
    {"name": "a\u00e9", "run_type": "iteration", "real_time": 1.5e+00, "cpu_time": 2, "time_unit": "ms", "ok": true}
  ]
})";

Document Parse(std::string_view text) { return ParseDocument(text, "x.json"); }

std::vector<Row> Rows(std::string_view list) {
  return Parse(fmt::format(R"({{"benchmarks": [{}]}})", list)).rows;
}

auto IsRefusedFor(const std::string& cause) {
  return ThrowsMessage<UsageError>(AllOf(HasSubstr("x.json"), HasSubstr(cause)));
}

TEST(Read, GivesSecondsAndKeepsScalarsOnly) {
  const Document document = Parse(kClean);
  EXPECT_EQ(document.context, Fields({{"num_cpus", 2.0}, {"cpu_caches", std::string("L1d 32 KiB")}}));
  EXPECT_THAT(document.rows, ElementsAre(Row{.name = "aé",
                                             .real_seconds = 1.5e-3,
                                             .cpu_seconds = 2e-3,
                                             .time_unit = "ms",
                                             .fields = Fields({{"ok", true}})}));
}

TEST(Read, TakesAFileHoweverItWasSaved) {
  std::string little;
  std::string big;
  std::string crlf;
  for (const char c : kClean) {
    little += {c, '\0'};
    big += {'\0', c};
    crlf += c == '\n' ? "\r\n" : std::string(1, c);
  }
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + std::string(kClean), "\xFF\xFE" + little, "\xFE\xFF" + big, little, crlf}) {
    EXPECT_EQ(Parse(saved), Parse(kClean));
  }
}

TEST(Read, TakesWhatGoogleBenchmarkWritesBeyondJson) {
  const Row row = Rows(
      "{\"name\": \"a\x01\", \"real_time\": 1, \"label\": \"C:\\Users\\up nan\","
      R"("a": NaN, "b": -Infinity, "c": -nan, "d": inf, "real_time": 7})")[0];
  EXPECT_EQ(row.name, "a\x01");
  EXPECT_EQ(row.real_seconds, 1e-9);
  EXPECT_EQ(row.fields.Text("label"), R"(C:\Users\up nan)");
  for (const char* key : {"a", "b", "c", "d"}) EXPECT_TRUE(row.fields.Has(key) && !row.fields.Number(key));
}

TEST(Read, TakesWhatEditingByHandLeaves) {
  EXPECT_EQ(Rows("// kept\n{\"name\": \"a\", \"real_time\": 1}, /* the rest is gone */").size(), 1);
}

TEST(Read, GivesZeroForATimeThatIsNoNumber) {
  for (const Row& row : Rows(R"({"name": "a", "real_time": NaN}, {"name": "b", "real_time": null})")) {
    EXPECT_EQ(row.real_seconds, 0);
  }
}

TEST(Read, RecognisesOldAggregatesByTheirPartners) {
  std::vector<std::string> seen;
  for (const Row& row : Rows(R"({"name": "a_mean", "real_time": 1}, {"name": "a_stddev", "real_time": 1},
                                {"name": "running_mean", "real_time": 1},
                                {"name": "b_BigO", "big_o": "N"}, {"name": "b_RMS", "rms": 0.1})")) {
    seen.push_back(row.name + " " + row.aggregate);
  }
  EXPECT_THAT(seen, ElementsAre("a mean", "a stddev", "running_mean ", "b BigO", "b RMS"));
}

TEST(Read, RefusesWithTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {" \n", "empty"},
      {"Benchmark Time CPU", "not JSON"},
      {"name,iterations,real_time\n\"a\",1,2\n", "--benchmark_out_format=json"},
      {"{}", "no list"},
      {R"([{"benchmarks": []}])", "no list"},
      {"{\n\"a\" 1}", "line 2"},
      {std::string(kClean) + std::string(kClean), "must not be followed"},
      {std::string(1'000'000, '['), "deeper than 64"},
      {R"({"benchmarks": [{}]})", "row 1 has no name"},
      {R"({"benchmarks": [{"name": "a", "stats": {"real_time": 1}}]})", "no real_time"},
      {R"({"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "h"}]})", "time unit 'h'"},
      {R"({"context": {"clgauge_format": "2"}, "benchmarks": []})", "newer clgauge"}};
  for (const auto& refused : cases) EXPECT_THAT([&] { Parse(refused.first); }, IsRefusedFor(refused.second));
}

TEST(Read, SaysCutShortWhereverTheCutIs) {
  for (std::size_t size = 1; size < kClean.size(); ++size) {
    EXPECT_THAT([&] { Parse(kClean.substr(0, size)); }, IsRefusedFor("cut short")) << size;
  }
}

RC_GTEST_PROP(Read, IsTheInverseOfWriting, (double time, double counter, bool flag)) {
  const auto text = rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127));
  Row row{.name = *text,
          .aggregate = *rc::gen::element<std::string>("", "mean", "p_99"),
          .outcome = *rc::gen::element(Outcome::kTimed, Outcome::kFailed, Outcome::kSkipped),
          .real_seconds = time,
          .time_unit = "s",
          .fields = Fields({{"z", counter}, {"label", *text}, {"flag", flag}})};
  if (row.outcome != Outcome::kTimed) row.message = *text;
  const Document document{.context = row.fields,
                          .rows = {row, row},
                          .findings = {{*text, *text, *text}},
                          .lessons = {{*text, 2.5, *text, *text}}};
  RC_ASSERT(Parse(ToJson(document)) == document);
}

}  // namespace
}  // namespace clgauge::results

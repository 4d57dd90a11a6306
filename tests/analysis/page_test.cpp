#include <algorithm>
#include <string>

#include <gmock/gmock.h>

#include "analysis/causes/cause.h"
#include "output/diagnosis/diagnosis.h"
#include "support/files.h"
#include "support/process.h"

namespace clgauge::output {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

analysis::Diagnosis MadeUp() {
  const source::Line line{"k.cl", 2};
  const analysis::Load load{.read_bytes = 4e6, .written_bytes = 4e6, .f32_flops = 1e6};
  const analysis::AccessCounts access{
      {.line = line, .bytes = 4},
      1e6,
      analysis::Pattern{.lanes = 32, .used_bytes = 128, .fetched_bytes = 1024}};
  return {.device = {.name = "<b>Device"},
          .seconds = 1e-3,
          .kernels = {{{"k", 1, 1e-3}, load}},
          .counts = {.kernels = {{.kernel = "k",
                                  .lines = {{.line = line,
                                             .executions = 1e6,
                                             .active_share = 1,
                                             .accesses = {access}}}}}},
          .load = load,
          .roofs = {.memory = 1e11, .f32 = 1e12},
          .findings = {{.cause = &*std::ranges::find(analysis::Causes(), "uncoalesced", &analysis::Cause::id),
                        .kernel = "k",
                        .place = line,
                        .speedup = 4}},
          .texts = {{"k.cl",
                     "\xEF\xBB\xBFkernel void k() {\r\n  out[i] = i<n && 1;  // "
                     "</td><script>alert(1)</script>\r\n}\r\n"}}};
}

TEST(DiagnosisPage, ShowsTheCountsBesideTheSourceAndTheKernelUnderItsRoof) {
  if (!RunCommand({{"sh", "-c", "command -v chromium"}}).exit.ok()) GTEST_SKIP() << "chromium is not on PATH";
  const ScratchDirectory folder;
  ReplaceFile(folder.path() / "page.html", DiagnosisPage(MadeUp(), "k"));
  const Completed chromium = RunCommand(
      {{"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
        "--enable-logging=stderr", "--user-data-dir=" + (folder.path() / "profile").string(), "--dump-dom",
        "file://" + (folder.path() / "page.html").string()}});
  ASSERT_TRUE(chromium.exit.ok()) << chromium.err;
  EXPECT_THAT(chromium.err, Not(HasSubstr(":CONSOLE")));
  const std::size_t row = chromium.out.find(R"(<tr class="found">)");
  ASSERT_NE(row, std::string::npos);
  EXPECT_THAT(chromium.out.substr(row, chromium.out.find("</tr>", row) - row),
              AllOf(HasSubstr("i&lt;n &amp;&amp; 1;"), HasSubstr("uncoalesced 4.00×"), HasSubstr(">32.0 MB<"),
                    HasSubstr(">12%<")));
  EXPECT_THAT(chromium.out,
              AllOf(HasSubstr(R"(class="roof")"), HasSubstr("<circle"), HasSubstr(">kernel void k() {<"),
                    Not(HasSubstr("<script")), Not(HasSubstr("<b>"))));
}

TEST(DiagnosisText, KeepsTheUsersTextFromSteeringATerminalOrMarkdown) {
  analysis::Diagnosis diagnosis = MadeUp();
  diagnosis.texts["k.cl"] = "\n\x1b[2J ``` <img>\n";
  EXPECT_THAT(DiagnosisText(diagnosis, "k", Format::kTable, true),
              AllOf(HasSubstr("k.cl:2"), Not(HasSubstr("\x1b[2J"))));
  EXPECT_THAT(DiagnosisText(diagnosis, "k", Format::kMarkdown, true),
              AllOf(HasSubstr("\n    k.cl:2"), Not(HasSubstr(" <b>Device"))));
}

}  // namespace
}  // namespace clgauge::output

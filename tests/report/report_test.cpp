#include <gmock/gmock.h>

#include "report/page.h"
#include "support/errors.h"
#include "tests/common/program.h"
#include "tests/tracking/scratch_store.h"

namespace clgauge::report {
namespace {

namespace fs = std::filesystem;
using results::Fields;
using test::ScratchStore;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

Contents Gather(const std::vector<fs::path>& paths) {
  return report::Gather(paths, tracking::Project({}, std::nullopt));
}

results::Document MadeUpRun(const std::string& device) {
  results::Document run{.context = Fields({{"cl_device", device},
                                           {"host_name", std::string("kitchen")},
                                           {"ceiling_device_copy", 100e9},
                                           {"ceiling_device_f32", 2e12},
                                           {"clgauge_version", std::string("1")}}),
                        .findings = {{"blur", "Does a tile help?", "tuned is 4.00× as fast as naive."}}};
  const auto add = [&run](const std::string& name, Fields::Members fields) {
    run.rows.push_back(
        {.name = name + "/manual_time", .real_seconds = 1e-3, .fields = Fields(std::move(fields))});
  };
  add("blur/naive/n:8", {{"bytes_per_second", 20e9}, {"ceiling_fraction", 0.2}});
  add("blur/tuned/n:8", {{"bytes_per_second", 80e9},
                         {"flops_per_second", 40e9},
                         {"memory_bytes", 80e6},
                         {"ceiling_fraction", 0.8},
                         {"speedup_vs_tbb", 8.0}});
  add("blur/tbb/n:8", {{"bytes_per_second", 10e9}});
  for (const int stride : {2, 4, 8, 16}) add(fmt::format("access/strided/stride:{}", stride), {});
  add("whole/cold/n:8", {{"build_seconds", 7e-4}, {"kernel_seconds", 3e-4}});
  run.rows.push_back(
      {.name = "blur/tiled/n:8/manual_time", .outcome = results::Outcome::kFailed, .message = "element 7"});
  return run;
}

TEST(Gather, ShowsFilesInFullAndFoldersAsHistories) {
  ScratchStore store;
  store.Add(3, {{"a", 1}}, {{"cl_device", "X"}});
  store.Add(1, {{"a", 1}}, {{"cl_device", "Y"}});
  ReplaceFile(store.path() / "torn.json", "{");
  const Contents folder = Gather({store.path()});
  ASSERT_THAT(folder.runs, SizeIs(2));
  EXPECT_EQ(folder.runs[0].file.filename(), "002.json");
  EXPECT_THAT(folder.histories, SizeIs(1));
  EXPECT_THAT(folder.left_out, testing::ElementsAre(HasSubstr("torn.json")));

  EXPECT_EQ(Gather({store.path(), store.path() / "000.json"}).runs.at(0).file.filename(), "000.json");
  EXPECT_THROW(Gather({store.path() / "torn.json"}), UsageError);
}

TEST(Report, NeverReplacesAResultNorNamesTheHost) {
  ScratchStore store;
  const fs::path first = store.Add(MadeUpRun("X"));
  const fs::path second = store.Add(MadeUpRun("Y"));
  const std::string before = ReadFile(first);
  EXPECT_EQ(test::Clgauge({"report", "-o", first, second}).exit.status, 2);
  EXPECT_EQ(ReadFile(first), before);

  const fs::path page = store.path() / "page.html";
  ASSERT_EQ(test::Clgauge({"report", first, "-o", page}).exit.status, 0);
  EXPECT_THAT(ReadFile(page),
              testing::AllOf(Not(HasSubstr("kitchen")), Not(HasSubstr(store.path().string()))));
}

TEST(Report, NeverReplacesAFileOfAFolderNorNamesItsHostsOrPaths) {
  ScratchStore store;
  store.Add(6, {{"a", 1}}, {{"host_name", "kitchen"}, {"input", "/home/ann/one"}});
  store.Add(6, {{"a", 2}}, {{"host_name", "cellar"}, {"input", "/home/ann/two"}});
  fs::create_symlink("000.json", store.path() / "link.html");
  EXPECT_EQ(test::Clgauge({"report", store.path(), "-o", store.path() / "link.html"}).exit.status, 2);
  EXPECT_THAT(RenderPage(Gather({store.path()})), Not(testing::ContainsRegex("kitchen|cellar|home/ann")));
}

class Browser : public testing::Test {
 protected:
  void SetUp() override {
    if (!RunCommand({{"sh", "-c", "command -v chromium"}}).exit.ok())
      GTEST_SKIP() << "chromium is not on PATH";
  }

  // The markup of the report, once the page has drawn it and `script` has run. Fails on any script error.
  std::string Draw(const std::vector<fs::path>& paths, const std::string& script = "") const {
    const fs::path page = scratch_.path() / "page.html";
    ReplaceFile(page, RenderPage(Gather(paths)) + "<script>onload = () => {" + script + "}</script>");
    const Completed chromium = RunCommand(
        {{"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
          "--enable-logging=stderr", "--user-data-dir=" + (scratch_.path() / "profile").string(),
          "--virtual-time-budget=2000", "--dump-dom", "file://" + page.string()}});
    EXPECT_TRUE(chromium.exit.ok()) << chromium.err;
    EXPECT_THAT(chromium.err, Not(HasSubstr(":CONSOLE")));
    const std::size_t start = chromium.out.find("<main");
    return chromium.out.substr(start, chromium.out.find("</main>") - start);
  }

  // Charts are drawn as they are scrolled to, and all at once for printing.
  const std::string draw_all = "dispatchEvent(new Event('beforeprint'));";
  ScratchStore store;

 private:
  ScratchDirectory scratch_;
};

TEST_F(Browser, DrawsTwoDevicesWithEveryKindOfChart) {
  const std::string page = Draw({store.Add(MadeUpRun("Left")), store.Add(MadeUpRun("Right"))}, draw_all);
  for (const char* part :
       {"<h1>Left</h1>", "<h1>Right</h1>", "Does a tile help?", "<b>4.00×</b>", ">80.0 GB/s<", ">80%<",
        ">8.00× faster<", R"(class="bar best" style="width: 80%;")", "build: 700 µs", "element 7",
        R"("Over stride" width=)", R"("Roofline of Right" width=)"}) {
    EXPECT_THAT(page, HasSubstr(part));
  }
}

TEST_F(Browser, DrawsTwoFilesOfOneDeviceToOneScale) {
  const auto run = [this](double flops) {
    results::Document document{.context = Fields({{"cl_device", std::string("X")}}),
                               .rows = {{.name = "gemm/opencl/n:8/manual_time",
                                         .real_seconds = 1 / flops,
                                         .fields = Fields({{"flops_per_second", flops}})}}};
    for (const char* shift : {"-1", "-0.5", "1e-3"}) {
      document.rows.push_back(
          {.name = fmt::format("bias/opencl/shift:{}/manual_time", shift), .real_seconds = 1});
    }
    return store.Add(document);
  };
  const std::string page = Draw({run(3e9), run(48e9)});
  for (const char* part : {"width: 6.25%", "width: 100%", ">16.0× faster<", "Over shift"})
    EXPECT_THAT(page, HasSubstr(part));
}

TEST_F(Browser, OpensOnTheVerdictsAndTheLessons) {
  results::Document run = MadeUpRun("X");
  run.lessons = {{"blur", 4, "Use a tile.", "blur/tuned against naive."}};
  const fs::path first = store.Add(run);
  run.rows[0].real_seconds /= 1.21;
  const std::string page = Draw({first, store.Add(run)});
  EXPECT_THAT(
      page, testing::AllOf(HasSubstr("Inconclusive"), HasSubstr(">unsure<"), Not(HasSubstr("1.21× faster"))));
  EXPECT_LT(page.find("Use a tile."), page.find("Does a tile help?"));
}

TEST_F(Browser, FiltersAsOneTypes) {
  const std::string page =
      Draw({store.Add(MadeUpRun("X"))},
           "filter.value = 'Blur tuned, whole'; filter.dispatchEvent(new Event('input'));");
  EXPECT_THAT(page, testing::AllOf(HasSubstr("blur/tuned"), HasSubstr("whole/cold")));
  EXPECT_THAT(page, testing::AllOf(Not(HasSubstr("blur/naive")), Not(HasSubstr("access"))));
}

TEST_F(Browser, DrawsAnotherProjectsHistory) {
  store.Add(6, {{"BM_Sort<int>/64", 1}, {"BM_Sort<int>/128", 2}, {"constructor", 1}});
  store.Add(6, {{"BM_Sort<int>/64", 1.5}, {"BM_Sort<int>/128", 2}, {"constructor", 1}});
  const std::string page = Draw({store.path()}, draw_all);
  for (const char* part :
       {"between 005.json and 006.json", R"("badge bad">+50%)", "over the runs\" width=", "arg = 128"}) {
    EXPECT_THAT(page, HasSubstr(part));
  }
  EXPECT_LT(page.find("1.00 s → 1.50 s"), page.find("<h1>"));
}

TEST_F(Browser, KeepsEveryStringAsText) {
  const std::string text = "<!--<script></script><marquee>{data}\"&amp;";
  for (int i = 0; i < 12; ++i) {
    store.Add(
        {.context = Fields({{"cl_device", text}, {"cl_driver", text + (i < 6 ? "" : "2")}, {text, text}}),
         .rows = {{.name = "f/" + text,
                   .real_seconds = i < 6 ? 1.0 : 2.0,
                   .fields = Fields({{"label", text}})},
                  {.name = "f/other", .outcome = results::Outcome::kSkipped, .message = text}},
         .findings = {{"f", text, text}}});
  }
  const std::string page = Draw({store.path()}, draw_all + R"(
      for (const details of document.querySelectorAll('details')) details.dispatchEvent(new Event('toggle'));
      document.querySelector('main').prepend(`marquees: ${document.querySelectorAll('marquee').length}`);)");
  EXPECT_THAT(page, HasSubstr("marquees: 0"));
  EXPECT_THAT(page,
              HasSubstr("<h1>&lt;!--&lt;script&gt;&lt;/script&gt;&lt;marquee&gt;{data}\"&amp;amp;</h1>"));
}

}  // namespace
}  // namespace clgauge::report

#include <csignal>

#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/files.h"
#include "support/host.h"
#include "support/json_writer.h"
#include "support/process.h"
#include "support/table.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Layout, FitsAnyWidthAndBreaksNoWord) {
  const Table table{{{"row"}, {"time", Align::kRight}, {"rate", Align::kRight}, {"note"}},
                    {{"matmul/register_tiles/n:4096/type:f32/manual_time", "12.3 ms", "1.00 TFLOP/s",
                      "the kernel source changed, and so did its options"},
                     {"short", "1.00 s"}}};
  const std::string prose = "  " + table.rows[0][3].text + ' ' + table.rows[0][0].text;
  for (std::size_t width = 40; width < 130; ++width) {
    for (const std::string& text :
         {table.Aligned("  ", width), Fold(prose, width), Wrap(prose, std::string(25, '-') + ' ', width)}) {
      for (const std::string& line : Split(text, '\n')) EXPECT_LE(DisplayWidth(line), width) << text;
      for (const char* word : {"matmul/", "register_tiles/", "n:4096/", "manual_time", "changed,", "options"})
        EXPECT_NE(text.find(word), std::string::npos) << text;
    }
    EXPECT_NE(table.Aligned("  ", width).find("12.3 ms"), std::string::npos);
  }
  EXPECT_EQ(Fold(prose, kAnyWidth), prose);
  EXPECT_EQ(Split(table.Aligned("", kAnyWidth), '\n').size(), 4);
}

TEST(Units, HaveThreeDigitsInBaseTen) {
  EXPECT_EQ(FormatSeconds(12.34e-6), "12.3 µs");
  EXPECT_EQ(FormatSeconds(0.9997), "1.00 s");
  EXPECT_EQ(FormatScaled(4.231e12, "B/s"), "4.23 TB/s");
  EXPECT_EQ(FormatScaled(585e9, "items/s"), "585 G items/s");
  EXPECT_EQ(FormatRatio(9.996), "10.0×");
  EXPECT_EQ(FormatSpeedup(3.5), "3.50× faster");
  EXPECT_EQ(FormatSpeedup(1.0 / 340), "340× slower");
  EXPECT_EQ(DescribeSpeedup(0.9), "about as fast as");
  EXPECT_EQ(FormatPercent(0.003), "0.3%");
}

TEST(Table, KeepsNamesAsText) {
  const Table table{.columns = {{"name"}, {"ratio", Align::kRight}}, .rows = {{"=a|<b>\x1b\"", "-1.5"}}};
  EXPECT_EQ(table.Csv(), "\"name\",\"ratio\"\n\"'=a|<b> \"\"\",-1.5\n");
  EXPECT_THAT(table.Markdown(), HasSubstr(R"(| =a\|\<b\> " | -1.5 |)"));
  EXPECT_EQ(table.Aligned(), "name      ratio\n=a|<b> \"   -1.5\n");
}

TEST(JsonWriter, StaysStrict) {
  JsonWriter json(JsonWriter::Layout::kOneLine);
  json.Array([&] {
    json.Value(std::numeric_limits<double>::quiet_NaN());
    json.Value("a\x01\xff");
    json.Value(3.0);
    json.Value(std::vector<std::variant<double, bool>>{1.5, true});
  });
  EXPECT_EQ(json.Text(), "[null,\"a\\u0001?\",3,[1.5,true]]\n");
}

TEST(Files, AreReplacedThroughLinksAndKeepTheirMode) {
  const ScratchDirectory scratch;
  const fs::path file = scratch.path() / "file";
  ReplaceFile(file, "old");
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink(file, scratch.path() / "link");
  RequireWritable(file);
  EXPECT_EQ(ReadFile(file), "old");
  ReplaceFile(scratch.path() / "link", "new");
  EXPECT_EQ(ReadFile(file), "new");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 2);
}

TEST(Files, RefusalsNameTheFileAndTheCause) {
  EXPECT_THAT([] { RequireWritable("/no/such/folder/a.json"); },
              ThrowsMessage<UsageError>(HasSubstr("a.json: No such file")));
  EXPECT_THAT([] { ReplaceFile("/dev/full", "text"); }, ThrowsMessage<UsageError>(HasSubstr("No space")));
  EXPECT_THAT([] { ReadFile("/dev/zero", 1000); }, ThrowsMessage<UsageError>(HasSubstr("limit of 1.00 kB")));
}

TEST(Process, ReportsOutputAndHowItEnded) {
  const Completed done = RunCommand(
      {.words = {"sh", "-c", "echo $A; pwd >&2; exit 3"}, .directory = "/", .environment = {{"A", "a b"}}});
  EXPECT_EQ(done.out, "a b\n");
  EXPECT_EQ(done.err, "/\n");
  EXPECT_EQ(done.exit.status, 3);
  EXPECT_EQ(RunCommand({.words = {"sh", "-c", "kill -SEGV $$"}}).exit.signal, SIGSEGV);
  EXPECT_TRUE(RunCommand({.words = {"sleep", "100"}}, 0.05).exit.timed_out);
  EXPECT_THROW(RunCommand({.words = {"./no such program"}}), UsageError);
}

TEST(Process, ReportsAFailureWhereSigchldWasIgnored) {
  std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(RunCommand({.words = {"sh", "-c", "exit 3"}}).exit.status, 3);
}

TEST(Process, ServesOnItsOwnChannel) {
  ServingChild echo({.words = {"sh", "-c", "cat <&3 >&3"}});
  for (const std::string& message :
       {std::string("one\n\0two", 8), std::string(), std::string(100'000, 'x')}) {
    echo.Send(message);
    EXPECT_EQ(echo.Receive(kNoTimeout), message);
  }
  EXPECT_EQ(echo.Receive(0.05), std::nullopt);
  EXPECT_TRUE(echo.exit().timed_out);
}

TEST(Host, WithoutAModelNameIsKnownByItsParts) {
  const ScratchDirectory scratch;
  const auto model = [file = scratch.path() / "cpuinfo"](const std::string& part) {
    ReplaceFile(file, "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: " + part + "\n");
    return CpuModelIn(file);
  };
  EXPECT_EQ(model("0xd0c"), "Arm 0x41 part 0xd0c");
  EXPECT_NE(model("0xd40"), model("0xd0c"));
}

TEST(Text, CountsThings) {
  EXPECT_EQ(Counted(0, "row"), "0 rows");
  EXPECT_EQ(Counted(1, "launch", "launches"), "1 launch");
  EXPECT_EQ(Counted(40'000, "launch", "launches"), "40,000 launches");
}

TEST(Text, SurvivesTheShell) {
  const std::string word = "it's $(a) \"b\" *";
  EXPECT_EQ(RunCommand({.words = {"sh", "-c", "printf %s " + ShellQuote(word)}}).out, word);
}

}  // namespace
}  // namespace clgauge

#include "description/description.h"

#include <set>

#include <gmock/gmock.h>

#include "description/evaluator.h"

namespace clgauge {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kSound = R"(source = "k.cl"
[params]
n = 1_000
wg = [64, 128]
groups = "n / 10"
alpha = 2.0
[buffers]
out = { count = "n" }
in = { count = "n", fill = "i" }
[[run]]
kernel = "k"
global = "n"
)";

Description Parse(std::string_view text) { return ParseDescription(text, "My Kernel.toml"); }

std::string Edited(std::string_view old_text, std::string_view new_text) {
  std::string text(kSound);
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

TEST(Description, KeepsTheOrderOfTheFileAndTakesItsName) {
  const Description description = Parse(kSound);
  EXPECT_EQ(description.name, "my_kernel");
  EXPECT_EQ(description.buffers.front().name, "out");
  EXPECT_EQ(description.AllPoints(), Grid({{"wg", {64, 128}}}));
}

TEST(Description, ReadsAFileFromWindows) {
  std::string text = "\xef\xbb\xbf";
  for (const char c : kSound) text += c == '\n' ? std::string("\r\n") : std::string(1, c);
  EXPECT_EQ(Parse(text).variants.at(0).runs.at(0).place.line, 10);
}

TEST(Description, SetMakesAnyParamAnAxis) {
  Description description = Parse(kSound);
  description.Set({"n=20", "wg=8", "n=30"});
  EXPECT_EQ(description.AllPoints(), Grid({{"n", {20, 30}}, {"wg", {8}}}));
  EXPECT_EQ(NamesAt(description, description.AllPoints().back()).numbers.at("groups"), 3);
  EXPECT_THAT([&] { description.Set({"m=1"}); },
              ThrowsMessage<UsageError>(HasSubstr("n, wg, groups, alpha")));
  EXPECT_THROW(description.Set({"n=many"}), UsageError);
}

TEST(Description, AFloatStaysOneInBuildOptions) {
  const Description description = Parse(kSound);
  Evaluator evaluator(NamesAt(description, {{"wg", 64}}));
  EXPECT_EQ(evaluator.Substitute({"-DA={alpha}f -DW={wg / 2} -DB={{1}}"}), "-DA=2.0f -DW=32 -DB={1}");
}

TEST(Description, AnyTextIsAValueUnderASafeName) {
  Description description = Parse(Edited("[64, 128]", R"(["-cl-mad-enable", "", "a/b", "a b", "a_b"])"));
  std::set<std::string> names;
  for (const Point& at : description.AllPoints()) names.insert(at.Word("wg"));
  EXPECT_EQ(names.size(), 5);
  EXPECT_THAT(names, AllOf(testing::Each(testing::MatchesRegex("\\w+")),
                           testing::IsSupersetOf({"cl_mad_enable", "none", "a_b"})));
  for (const char* setting : {"wg=-cl-mad-enable", "wg=cl_mad_enable"}) {
    description.Set({setting});
    EXPECT_EQ(NamesAt(description, description.AllPoints().at(0)).spellings.at("wg"), "-cl-mad-enable");
  }
}

struct Refusal {
  std::string old_text;
  std::string new_text;
  std::string place;
  std::string remedy;
};

TEST(Description, AMistakeNamesItsLineKeyAndRemedy) {
  const std::vector<Refusal> refusals{
      {"global", "globl", ":12: run.globl", "the keys here are kernel, global"},
      {"global = \"n\"", "", ":10: run", "'global' is missing"},
      {"fill = \"i\"", "fill = \"?\"", ":9: buffers.in.fill", "still blank"},
      {"fill = \"i\"", "fill = 0, file = \"x\"", ":9: buffers.in", "not both"},
      {"[64, 128]", "[]", ":4: params.wg", "empty"},
      {"[64, 128]", "[64, 64.0]", ":4: params.wg", "twice"},
      {"[64, 128]", "[64, \"float\"]", ":4: params.wg", "numbers, or else"},
      {"1_000", "nan", ":3: params.n", "finite"},
      {"1_000", "9007199254740993", ":3: params.n", "2^53"},
      {"1_000", "10 \u00d7 100", ":3:", "not valid TOML"},
      {"\"k\"", "\u201ck\u201d", ":11:", "not valid TOML"},
      {"[[run]]", "[[\u00e9]]", ":10:", "not valid TOML"},
      {"[[run]]", "[[=", ":10:", "not valid TOML"},
      {"1_000", "1,000", ":3:", "not valid TOML"},
      {"out =", "n =", ":8: buffers.n", "rename"},
      {"global = \"n\"", "global = [8, 8]\nlocal = 4", ":13: run.local", "as many sizes"},
      {"[[run]]", "[[check]]\nbuffer = \"x\"\nexpect = 1\n[[run]]", ":11: check.buffer", "has out, in"},
      {"[[run]]", "[[check]]\nbuffer = \"out\"\n[[run]]", ":10: check", "exactly one of"}};
  for (const Refusal& refusal : refusals) {
    EXPECT_THAT([&] { Parse(Edited(refusal.old_text, refusal.new_text)); },
                ThrowsMessage<UsageError>(
                    AllOf(HasSubstr("My Kernel.toml" + refusal.place), HasSubstr(refusal.remedy))));
  }
}

TEST(Description, RefusesASweepWithoutEnd) {
  std::string params = "[params]\n";
  for (int i = 0; i < 70; ++i) params += fmt::format("p{} = [1, 2]\n", i);
  EXPECT_THAT([&] { Parse(Edited("[params]\n", params)).AllPoints(); },
              ThrowsMessage<UsageError>(HasSubstr("combinations")));
}

}  // namespace
}  // namespace clgauge

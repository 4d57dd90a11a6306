#include "description/source_outline.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace clgauge {
namespace {

constexpr std::string_view kSource = R"(
#define LID \
  get_local_id(0)
typedef struct point { float x, y; int ids[4]; } Point;
int Lane(void) { return LID; }
__kernel __attribute__((vec_type_hint(float))) void grouped(__global int* out) { out[Lane()] += 1e-3f; }
// barrier(0.5)
__kernel __attribute__((vec_type_hint(float))) void plain(__global float* in, __global float* out, int n) {
  int i = get_group_id(0) * get_local_size(0) + get_local_id(0);  /* barrier */
  if (i >= n) return;
  out[i] = in[i / 2] * SCALE + 0x1e;
})";

TEST(SourceOutline, FollowsFunctionsAndMacrosButNotOtherKernels) {
  const SourceOutline outline(kSource, "");
  EXPECT_EQ(outline.Kernel("grouped").GroupDependence(), "get_local_id");
  EXPECT_EQ(outline.Kernel("plain").GroupDependence(), std::nullopt);
  EXPECT_EQ(outline.Kernel("made_by_a_macro").GroupDependence(), "get_local_id");
}

TEST(SourceOutline, DoesNotVouchForCodeThatItCannotSee) {
  EXPECT_NE(
      SourceOutline("#include <far.h>\nkernel void k() { Far(); }", "-I far").Kernel("k").GroupDependence(),
      std::nullopt);
}

TEST(SourceOutline, FindsDoubleLiteralsInOptionsToo) {
  EXPECT_EQ(SourceOutline(kSource, "-DSCALE=2.f").Kernel("plain").DoubleLiteral(), std::nullopt);
  EXPECT_EQ(SourceOutline(kSource, "-w -D SCALE=2e-1").Kernel("plain").DoubleLiteral(), "2e-1");
  EXPECT_EQ(SourceOutline(kSource, "-DSCALE=M_PI").Kernel("plain").DoubleLiteral(), "M_PI");
  EXPECT_EQ(SourceOutline(kSource, "").Kernel("grouped").DoubleLiteral(), std::nullopt);
}

TEST(SourceOutline, SeesHowArgumentsAreUsed) {
  const SourceOutline outline(kSource, "");
  const KernelText plain = outline.Kernel("plain");
  EXPECT_EQ(plain.Bound(), "n");
  EXPECT_TRUE(plain.OnlyAssigns("out") && plain.IndexesByGlobalId("out") && plain.OnlyReads("in"));
  EXPECT_FALSE(plain.OnlyAssigns("in") || plain.IndexesByGlobalId("in") || plain.OnlyReads("out"));
  EXPECT_FALSE(outline.Kernel("grouped").OnlyAssigns("out"));
}

TEST(SourceOutline, ListsAStructsFieldsByEitherName) {
  const SourceOutline outline(kSource, "");
  EXPECT_THAT(outline.StructFields("Point").value(), testing::ElementsAre("x", "y", "ids[0]"));
  EXPECT_EQ(outline.StructFields("struct point"), outline.StructFields("Point"));
  EXPECT_EQ(outline.StructFields("float"), std::nullopt);
}

RC_GTEST_PROP(SourceOutline, ASourceThatIsCutShortShowsNoMoreThanTheWhole, ()) {
  const SourceOutline outline(kSource.substr(0, *rc::gen::inRange<std::size_t>(0, kSource.size())), "");
  RC_ASSERT(outline.Kernel("plain").Bound().value_or("n") == "n");
  RC_ASSERT(outline.StructFields("point").value_or(Tokens()).size() <= 3U);
}

}  // namespace
}  // namespace clgauge

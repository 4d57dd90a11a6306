#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "description/verify/comparison.h"
#include "tests/description/project.h"

namespace clgauge::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Each kernel leaves y[i] = i, unless its mode says otherwise.
constexpr std::string_view kVerificationSource = R"(
enum { kRight, kAddsToPoison, kWritesOne, kWritesNone, kNan, kNanFromPoison };
#define KERNEL(T) kernel void on_##T(global T* y, int mode) { \
  int i = get_global_id(0); \
  if (mode == kRight || (mode == kWritesOne && i == 0)) y[i] = i; \
  if (mode == kAddsToPoison) y[i] += i; \
}
KERNEL(uchar) KERNEL(short) KERNEL(int) KERNEL(ulong) KERNEL(float)
kernel void root(global float* y, int mode) { int i = get_global_id(0); y[i] = sqrt(mode == kNan ? -1.0f - i : fabs(y[i])); }
kernel void hits(global float* y, int misses, float error) { int i = get_global_id(0); y[i] = i < misses ? FLT_MAX : i + error; }
kernel void offset(global const ulong* x, global ulong* y, ulong first) { int i = get_global_id(0); y[i] = x[i] + (i ? 0 : first); }
typedef struct { float x; uchar tag; int count; } Cell;
kernel void cells(global Cell* y, float error, int more) { y[0].x = 1 + error; y[0].tag = 2; y[0].count = 1000000 + more; }
)";

enum Mode { kRight, kAddsToPoison, kWritesOne, kWritesNone, kNan, kNanFromPoison };

std::string LaunchText(std::string_view kernel, Mode mode) {
  return fmt::format("run = {{ kernel = '{}', global = 8, args.mode = {} }}\n", kernel,
                     static_cast<int>(mode));
}

class Verification : public testing::Test {
 protected:
  bool AgainstReference(std::string_view kernel, Mode mode, Mode reference) const {
    return project_.Verifies("buffers.y.count = 8\n" + LaunchText(kernel, mode) +
                             "[[check]]\nbuffer = 'y'\n" + LaunchText(kernel, reference));
  }

  bool AgainstOriginal(std::string_view kernel, Mode mode, Mode original) const {
    // The other options keep the variant from being the original itself.
    return project_.Verifies("buffers.y.count = 8\n" + LaunchText(kernel, original) +
                                 "[[variant]]\nname = 'v'\noptions = '-w'\n" + LaunchText(kernel, mode),
                             "v");
  }

  Project project_{kVerificationSource};
};

TEST_F(Verification, PoisonOnBothSidesIsNoAgreementInAnyType) {
  for (const char* kernel : {"on_uchar", "on_short", "on_int", "on_ulong", "on_float"}) {
    SCOPED_TRACE(kernel);
    EXPECT_TRUE(AgainstReference(kernel, kRight, kRight));
    for (const Mode mode : {kAddsToPoison, kWritesOne, kWritesNone}) {
      EXPECT_THAT([&] { AgainstReference(kernel, mode, mode); },
                  ThrowsMessage<WrongResult>(HasSubstr("'fill'")));
      EXPECT_THROW(AgainstReference(kernel, mode, kRight), WrongResult);
    }
  }
}

TEST_F(Verification, WithoutACheckBothSidesWriteTheSameElementsAndAtLeastOne) {
  for (const char* kernel : {"on_uchar", "on_int", "on_float"}) {
    SCOPED_TRACE(kernel);
    EXPECT_TRUE(AgainstOriginal(kernel, kRight, kRight));
    EXPECT_TRUE(AgainstOriginal(kernel, kWritesOne, kWritesOne));
    EXPECT_THROW(AgainstOriginal(kernel, kWritesOne, kRight), WrongResult);
    EXPECT_THROW(AgainstOriginal(kernel, kRight, kWritesOne), WrongResult);
    EXPECT_THROW(AgainstOriginal(kernel, kWritesNone, kWritesNone), WrongResult);
    EXPECT_THROW(AgainstOriginal(kernel, kAddsToPoison, kAddsToPoison), WrongResult);
  }
}

TEST_F(Verification, AMinimumDoesNotPassOverPoison) {
  for (const char* kernel : {"on_uchar", "on_int", "on_ulong", "on_float"}) {
    const std::string check = "buffers.y.count = 8\ncheck = { buffer = 'y', expect = 'i', reduce = 'min' }\n";
    EXPECT_TRUE(project_.Verifies(check + LaunchText(kernel, kRight)));
    EXPECT_THROW(project_.Verifies(check + LaunchText(kernel, kWritesOne)), WrongResult) << kernel;
  }
}

TEST_F(Verification, TheOriginalDoesNotVerifyItself) {
  EXPECT_FALSE(project_.Verifies("buffers.y.count = 8\n" + LaunchText("on_int", kRight)));
}

TEST_F(Verification, OnlyANanThatIsReallyComputedMatches) {
  EXPECT_TRUE(AgainstReference("root", kNan, kNan));
  EXPECT_THROW(AgainstReference("root", kNanFromPoison, kNan), WrongResult);
  EXPECT_THROW(AgainstReference("root", kNanFromPoison, kNanFromPoison), WrongResult);
}

TEST_F(Verification, HugeValuesLeaveTheToleranceOfTheOthers) {
  const auto with = [&](int misses, double error) {
    return project_.Verifies(
        fmt::format("params = {{ misses = {}, error = 0 }}\nbuffers.y.count = 64\nrun = {{ kernel = 'hits', "
                    "global = 64 }}\n"
                    "variant = {{ name = 'v', run = {{ kernel = 'hits', global = 64, args.error = {} }} }}",
                    misses, error),
        "v");
  };
  for (const int misses : {1, 63}) {
    EXPECT_TRUE(with(misses, 1e-5));
    EXPECT_THROW(with(misses, 0.4), WrongResult);
  }
}

TEST_F(Verification, EachMemberOfAStructHasItsOwnTolerance) {
  const auto with = [&](std::string_view arguments) {
    return project_.Verifies(
        fmt::format("params = {{ error = 0, more = 0 }}\nbuffers.y.count = 1\nrun = {{ kernel = 'cells', "
                    "global = 1 }}\n"
                    "variant = {{ name = 'v', run = {{ kernel = 'cells', global = 1, args.{} }} }}",
                    arguments),
        "v");
  };
  EXPECT_TRUE(with("error = 1e-6"));
  EXPECT_THROW(with("error = 1e-2"), WrongResult);
  EXPECT_THROW(with("more = 1"), WrongResult);
}

TEST_F(Verification, LongsAreExactOrRefused) {
  project_.Write("x.bin", BytesOf(std::vector<std::uint64_t>(1024, ~std::uint64_t{0} - 5)));
  const auto with = [&](std::string_view x, std::string_view first, std::string_view check) {
    return project_.Verifies(fmt::format(
        "buffers = {{ x = {{ count = 1024, {} }}, y.count = 1024 }}\n"
        "run = {{ kernel = 'offset', global = 1024, args.first = {} }}\ncheck = {{ buffer = 'y', {} }}",
        x, first, check));
  };
  for (const auto& [x, check] : std::vector<std::pair<std::string, std::string>>{
           {"file = 'x.bin'", "file = 'x.bin'"},
           {"file = 'x.bin'", "file = 'x.bin', reduce = 'sum'"},
           {"file = 'x.bin'", "file = 'x.bin', reduce = 'max'"},
           {"fill = '2^48 + i'", "expect = 'x(i)', reduce = 'sum'"},
           {"fill = '0xfffffffffffffffa'", "expect = '18446744073709551610'"}}) {
    EXPECT_TRUE(with(x, "0", check)) << check;
    const std::string fill = x;
    const std::string wanted = check;
    EXPECT_THROW(with(fill, "1", wanted), WrongResult) << check;
  }
  EXPECT_THROW(with("file = 'x.bin'", "0", "expect = 'x(i)'"), DescriptionError);
  EXPECT_THROW(with("fill = '2^60 + i'", "0", "file = 'x.bin'"), DescriptionError);
  EXPECT_THROW(with("fill = 0", "'2^60 + 1'", "expect = 0"), DescriptionError);
  EXPECT_TRUE(with("fill = 0", "9007199254740993", "expect = 9007199254740993, count = 1"));
}

TEST_F(Verification, ACheckThatTheUntouchedBufferPassesIsWarnedOf) {
  const auto warnings = [&](std::string_view fill) {
    return Verify(project_.Resolve(fmt::format(
                      "buffers.y = {{ count = 8, fill = '{}' }}\n{}check = {{ buffer = 'y', expect = 'i' }}",
                      fill, LaunchText("on_int", kRight))))
        .remarks.warnings.size();
  };
  EXPECT_EQ(warnings("i"), 1);
  EXPECT_EQ(warnings("0"), 0);
}

RC_GTEST_PROP(Comparison, NoticesOneInTheSumOfAnyLongs, (const std::vector<std::int64_t>& more)) {
  const Numbers wanted(more.size() + 1, {NumberType::Kind::kSigned, 8});
  const Numbers got(more.size() + 1, wanted.type());
  for (std::size_t i = 0; i < more.size(); ++i) {
    wanted.SetExact(i + 1, static_cast<ExactNumber>(more[i]));
    got.SetExact(more.size() - i, static_cast<ExactNumber>(more[i]));
  }
  const Comparison comparison{.wanted = wanted, .count = wanted.size()};
  comparison.Require(got, Reduction::kSum);
  got.SetExact(0, 1);
  RC_ASSERT_THROWS_AS(comparison.Require(got, Reduction::kSum), WrongResult);
}

}  // namespace
}  // namespace clgauge::test

#include "reference/mandelbrot.h"

#include <algorithm>
#include <complex>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "reference/mandelbrot_oracle.h"
#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::mandelbrot {
namespace {

using Counts = std::vector<std::uint32_t>;

constexpr std::size_t kSide = 131;

template <typename Real>
Counts Picture(const View<Real>& view, void (*draw)(const View<Real>&, std::span<std::uint32_t>) = Tbb) {
  Counts counts(view.n * view.n, kSteps + 1);
  draw(view, counts);
  return counts;
}

// A third way to write it, whose arithmetic and radius can be chosen.
template <typename Arithmetic, typename Real>
Counts PictureIn(const View<Real>& view, double squared_radius = 4) {
  Counts counts(view.n * view.n);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const std::size_t row = i / view.n;
    const std::complex<Arithmetic> c(view.left + static_cast<Arithmetic>(i % view.n) * view.pitch,
                                     view.top + static_cast<Arithmetic>(row) * view.pitch);
    for (std::complex<Arithmetic> z; counts[i] < kSteps && std::norm(z) <= squared_radius; z = z * z + c)
      ++counts[i];
  }
  return counts;
}

template <typename Real>
std::size_t WrongPixels(const View<Real>& view, const Counts& counts) {
  const auto ranges = Oracle(view);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] < ranges[i].fewest || counts[i] > ranges[i].most) ++wrong;
  }
  return wrong;
}

template <typename Real>
double ShareLeftOpen(const View<Real>& view) {
  const auto ranges = Oracle(view);
  const auto open =
      std::ranges::count_if(ranges, [](CountRange range) { return range.fewest != range.most; });
  return static_cast<double>(open) / static_cast<double>(ranges.size());
}

RC_GTEST_PROP(Mandelbrot, BaselinesAreRightAtAnySize, ()) {
  const auto n = *rc::gen::inRange<std::size_t>(1, 70);
  const auto right = []<typename Real>(const View<Real>& view) {
    return WrongPixels(view, Picture(view, Serial<Real>)) + WrongPixels(view, Picture(view)) == 0;
  };
  RC_ASSERT(right(View<float>(n)));
  RC_ASSERT(right(View<double>(n)));
}

TEST(Mandelbrot, TbbIsRightInEachInstructionSet) {
  ForEachInstructionSet([] {
    EXPECT_EQ(WrongPixels(View<float>(kSide), Picture(View<float>(kSide))), 0);
    EXPECT_EQ(WrongPixels(View<double>(kSide), Picture(View<double>(kSide))), 0);
  });
}

TEST(MandelbrotOracle, KnowsCountsWorkedOutByHand) {
  View<float> view(2);
  view.left = view.top = 0;
  view.pitch = 1.5;
  const auto ranges = Oracle(view);  // of c = 0, 1.5, 1.5i and 1.5 + 1.5i
  const Counts wanted = {kSteps, 2, 2, 1};
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    EXPECT_EQ(ranges[i].fewest, wanted[i]);
    EXPECT_EQ(ranges[i].most, wanted[i]);
  }
}

TEST(MandelbrotOracle, AdmitsPicturesThatDifferByRounding) {
  const View<float> view(kSide);
  const Counts plain = PictureIn<float>(view);
  const Counts precise = PictureIn<long double>(view);
  ASSERT_NE(plain, precise);
  EXPECT_EQ(WrongPixels(view, plain), 0);
  EXPECT_EQ(WrongPixels(view, precise), 0);
}

TEST(MandelbrotOracle, LeavesFewPixelsOpen) {
  EXPECT_LT(ShareLeftOpen(View<float>(512)), 0.02);
  EXPECT_LT(ShareLeftOpen(View<double>(512)), 0.0001);
}

TEST(MandelbrotOracle, RejectsSinglePrecisionPassedOffAsDouble) {
  const View<double> view(kSide);
  EXPECT_GT(WrongPixels(view, PictureIn<float>(view)), 0);
}

TEST(MandelbrotOracle, RejectsSmallFaults) {
  const View<float> view(kSide);
  EXPECT_GT(WrongPixels(view, PictureIn<float>(view, 4.01)), 0) << "a wider circle";

  View<float> moved = view;
  moved.left += view.pitch / 100;
  EXPECT_GT(WrongPixels(view, Picture(moved)), 0) << "off by a hundredth of a pixel";

  Counts cut_short = Picture(view);
  std::ranges::replace(cut_short, kSteps, kSteps - 1);
  EXPECT_GT(WrongPixels(view, cut_short), 0) << "one step too few";

  Counts gave_up = Picture(view);
  std::ranges::replace_if(
      gave_up, [](std::uint32_t count) { return count > 100; }, kSteps);
  EXPECT_GT(WrongPixels(view, gave_up), 0) << "takes a pixel to be inside after 100 steps";
}

}  // namespace
}  // namespace clgauge::reference::mandelbrot

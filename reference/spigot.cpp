#include "reference/spigot.h"

#include <algorithm>
#include <array>

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/spigot.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::spigot::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Each lane is one run. Vectors have no integer division, but doubles hold these integers exactly.
constexpr std::size_t kMostLanes = 8;
constexpr std::size_t kChains = 4;  // independent vectors, to fill the wait for each carry
using Tag = hn::CappedTag<double, kMostLanes>;

// Leaves the remainders of place `i` in `terms`, and returns its carries. The divisor, 2i - 1, is odd, so
// taking i - 1 from the dividend makes the nearest whole quotient the right one, with no ties.
HWY_INLINE hn::Vec<Tag> Step(double i, double inverse, hn::Vec<Tag> carry, double* terms) {
  const Tag d;
  const auto rounder = hn::Set(d, 0x1.8p52);  // a sum this large has no bits left for a fraction
  const auto offset = hn::Set(d, i - 1);
  const auto sum =
      hn::MulAdd(carry, hn::Set(d, i), hn::MulSub(hn::Load(d, terms), hn::Set(d, kBase), offset));
  const auto quotient = hn::Sub(hn::MulAdd(sum, hn::Set(d, inverse), rounder), rounder);
  hn::Store(hn::NegMulAdd(quotient, hn::Set(d, 2 * i - 1), hn::Add(sum, offset)), d, terms);
  return quotient;
}

// One pass from place `last` to the front, over a table with a row for each place.
void Pass(std::size_t last, double* table, double* carries) {
  const Tag d;
  const std::size_t lanes = hn::Lanes(d);
  auto carry0 = hn::Zero(d);
  auto carry1 = hn::Zero(d);
  auto carry2 = hn::Zero(d);
  auto carry3 = hn::Zero(d);
  for (auto place = static_cast<std::ptrdiff_t>(last); place > 0; --place) {
    const auto i = static_cast<double>(place);
    const double inverse = 1 / (2 * i - 1);
    double* row = table + place * kChains * lanes;
    carry0 = Step(i, inverse, carry0, row);
    carry1 = Step(i, inverse, carry1, row + lanes);
    carry2 = Step(i, inverse, carry2, row + 2 * lanes);
    carry3 = Step(i, inverse, carry3, row + 3 * lanes);
  }
  hn::StoreU(carry0, d, carries);
  hn::StoreU(carry1, d, carries + lanes);
  hn::StoreU(carry2, d, carries + 2 * lanes);
  hn::StoreU(carry3, d, carries + 3 * lanes);
}

std::size_t RunsAtOnce() { return kChains * hn::Lanes(Tag()); }

void RunItems(const std::int32_t* first, std::int32_t* digits, std::size_t count, std::size_t passes) {
  const std::size_t width = RunsAtOnce();
  const std::size_t places = passes * kTermsPerPass + 1;
  const auto table = hwy::AllocateAligned<double>(places * width);
  for (std::size_t begin = 0; begin < count; begin += width) {
    const std::size_t used = std::min(width, count - begin);
    std::array<double, kChains * kMostLanes> first_row{};
    std::copy_n(first + begin, used, first_row.begin());
    for (std::size_t place = 0; place < places; ++place) {
      std::copy_n(first_row.begin(), width, &table[place * width]);
    }
    std::array<std::int32_t, kChains * kMostLanes> held{};
    std::array<double, kChains * kMostLanes> carries{};
    for (std::size_t pass = 0; pass < passes; ++pass) {
      Pass((passes - pass) * kTermsPerPass, table.get(), carries.data());
      for (std::size_t lane = 0; lane < used; ++lane) {
        const auto carry = static_cast<std::int32_t>(carries[lane]);
        digits[(begin + lane) * passes + pass] = held[lane] + carry / kBase;
        held[lane] = carry % kBase;
      }
    }
  }
}

}  // namespace clgauge::reference::spigot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::spigot {
namespace {

// A fixed-point number in base kBase, the whole part first. Places may be out of range until carried.
using Fixed = std::vector<std::int64_t>;

Fixed Divide(Fixed number, std::int64_t divisor) {
  std::int64_t remainder = 0;
  for (std::int64_t& place : number) {
    const std::int64_t dividend = remainder * kBase + place;
    place = dividend / divisor;
    remainder = dividend % divisor;
  }
  return number;
}

// Adds factor * arctan(1 / x), by its Taylor series.
void AddArctangent(std::int64_t factor, std::int64_t x, Fixed& sum) {
  const Fixed zero(sum.size());
  Fixed power = zero;
  power.front() = factor;
  power = Divide(power, x);
  for (std::int64_t odd = 1; power != zero; odd += 2) {
    std::ranges::transform(sum, Divide(power, odd), sum.begin(), std::plus());
    power = Divide(power, -x * x);
  }
}

}  // namespace

std::vector<std::int32_t> Oracle(std::size_t groups) {
  constexpr std::size_t kGuardGroups = 3;  // for what the divisions cut off
  Fixed pi(groups + kGuardGroups);         // times 1000, so that its whole part has four digits
  AddArctangent(16000, 5, pi);
  AddArctangent(-4000, 239, pi);
  for (std::size_t i = pi.size() - 1; i > 0; --i) {
    const std::int64_t place = (pi[i] % kBase + kBase) % kBase;
    pi[i - 1] += (pi[i] - place) / kBase;
    pi[i] = place;
  }
  return {pi.begin(), pi.end() - kGuardGroups};
}

HWY_EXPORT(RunsAtOnce);
HWY_EXPORT(RunItems);

void Tbb(std::span<const std::int32_t> first, std::span<std::int32_t> digits) {
  const std::size_t passes = digits.size() / first.size();
  ForEvenShares(first.size(), HWY_DYNAMIC_DISPATCH(RunsAtOnce)(), [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(RunItems)(&first[begin], &digits[begin * passes], end - begin, passes);
  });
}

}  // namespace clgauge::reference::spigot
#endif

#include "description/verify/comparison.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <string_view>

#include <fmt/format.h>

#include "execute/poison.h"
#include "model/check.h"
#include "reference/parallel.h"

namespace clgauge {
namespace {

constexpr std::string_view kRemedy = "a buffer that is read before it is written needs a 'fill'";

std::string Text(ExactNumber number, NumberType type) {
  return type.is_floating() || number != std::floor(number)
             ? fmt::format("{:.10g}", static_cast<double>(number))
             : fmt::format("{:.0f}", number);
}

bool HoldsPoison(const Numbers& numbers, std::size_t index, std::uint32_t poison) {
  const auto pattern = std::bit_cast<std::array<std::byte, sizeof poison>>(poison);
  std::size_t offset = numbers.ByteOffset(index);
  return std::ranges::all_of(numbers.BytesAt(index),
                             [&](std::byte byte) { return byte == pattern[offset++ % pattern.size()]; });
}

bool HoldsAnyPoison(const Numbers& numbers, std::size_t index) {
  return std::ranges::any_of(kPoisons,
                             [&](std::uint32_t poison) { return HoldsPoison(numbers, index, poison); });
}

// A sum, a minimum or a maximum. The sum of any integers is exact, since `rest` keeps what rounding drops.
struct Reduced {
  Reduced(const Numbers& numbers, std::size_t count, Reduction reduction) : value(numbers.GetExact(0)) {
    for (std::size_t i = 1; i < count; ++i) {
      const ExactNumber number = numbers.GetExact(i);
      if (reduction == Reduction::kSum || std::isnan(number)) {
        Add(number);
      } else {
        value = reduction == Reduction::kMin ? std::min(value, number) : std::max(value, number);
      }
    }
  }

  void Add(ExactNumber number) {
    const ExactNumber sum = value + number;
    if (std::isfinite(sum))
      rest += std::abs(value) >= std::abs(number) ? (value - sum) + number : (number - sum) + value;
    value = sum;
  }

  ExactNumber value;
  ExactNumber rest = 0;
};

class Judge {
 public:
  explicit Judge(const Comparison& comparison) : comparison_(comparison), wanted_(comparison.wanted) {}

  template <typename Number>
  Number Tolerance(Number wanted) const {
    if (!std::isfinite(wanted)) return 0;
    return comparison_.absolute_tolerance + comparison_.relative_tolerance * std::abs(wanted);
  }

  bool IsUnwritten(std::size_t i) const {
    return comparison_.repeated && HoldsPoison(wanted_, i, kPoisons[0]) &&
           HoldsPoison(*comparison_.repeated, i, kPoisons[1]);
  }

  // Doubles are faster, and hold all but 64-bit integers.
  bool Agrees(const Numbers& got, std::size_t i) const {
    return got.type().is_long() ? Agree(got.GetExact(i), wanted_.GetExact(i))
                                : Agree(got.Get(i), wanted_.Get(i));
  }

  bool Agrees(const Reduced& got, const Reduced& wanted) const {
    if (!std::isfinite(wanted.value)) return got.value == wanted.value;
    return std::abs((got.value - wanted.value) + (got.rest - wanted.rest)) <= Tolerance(wanted.value);
  }

  bool Admits(const Numbers& got, std::size_t i) const {
    if (IsUnwritten(i)) return HoldsAnyPoison(got, i);
    return Agrees(got, i) && !(std::isnan(got.Get(i)) && HoldsAnyPoison(got, i));
  }

  // A minimum or a maximum would pass over poison. The same bits are a result if they are among the wanted
  // numbers.
  void RequireWritten(const Numbers& got) const {
    std::set<ExactNumber> wanted_poison;
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (!HoldsAnyPoison(got, i)) continue;
      const ExactNumber number = got.GetExact(i);
      if (!std::isnan(number) && !wanted_poison.insert(number).second) continue;
      if (FindFirstIndex(comparison_.count,
                         [&](std::size_t k) { return Agree(number, wanted_.GetExact(k)); }))
        continue;
      throw WrongResult("wrong result: {}[{}] is poison: nothing wrote it, or {}", comparison_.label, i,
                        kRemedy);
    }
  }

  [[noreturn]] void Refuse(const Numbers& got, std::size_t i) const {
    const std::string number = fmt::format("wrong result: {}[{}]", comparison_.label, i);
    const std::string is = Text(got.GetExact(i), got.type());
    if (IsUnwritten(i)) throw WrongResult("{} is {}, where the original writes nothing", number, is);
    const double tolerance = Tolerance(wanted_.Get(i));
    const std::string wanted =
        Text(wanted_.GetExact(i), got.type()) + (tolerance > 0 ? fmt::format(" ± {:.2g}", tolerance) : "");
    if (HoldsAnyPoison(got, i))
      throw WrongResult("{} is poison, wanted {}: nothing wrote it, or {}", number, wanted, kRemedy);
    throw WrongResult("{} is {}, wanted {}{}", number, is, wanted,
                      std::isnan(got.Get(i)) ? fmt::format("; {}", kRemedy) : "");
  }

 private:
  template <typename Number>
  bool Agree(Number got, Number wanted) const {
    return got == wanted || std::abs(got - wanted) <= Tolerance(wanted) ||
           (std::isnan(got) && std::isnan(wanted));
  }

  const Comparison& comparison_;
  const Numbers& wanted_;
};

}  // namespace

double DefaultTolerance(NumberType type) {
  if (!type.is_floating()) return 0;
  if (type.bytes == sizeof(double)) return 1e-12;
  return type.bytes == sizeof(float) ? 1e-5 : 2e-3;
}

double ToleranceOfRewrites(NumberType type) {
  if (!type.is_floating() || type.bytes < sizeof(float)) return DefaultTolerance(type);
  return type.bytes == sizeof(float) ? 1e-4 : 1e-10;
}

ElementType WantedType(const WorkloadCheck& check, const ElementType& buffer) {
  if (check.field_name.empty()) return buffer;
  const auto [number, lanes, offset] = check.field;
  return {number.Name(), number.bytes * lanes, {{"", {number, lanes}}}};
}

std::size_t Comparison::RequireSound(Reduction reduction) const {
  if (!repeated) return count;
  const Judge judge(*this);
  std::atomic<std::size_t> unwritten = 0;
  reference::ForRanges(count, 1 << 14, [&](std::size_t begin, std::size_t end) {
    std::size_t here = 0;
    for (std::size_t i = begin; i < end; ++i) here += judge.IsUnwritten(i) ? 1 : 0;
    unwritten += here;
  });
  if (unwritten > 0 && !admits_unwritten) {
    const std::size_t first =
        FindFirstIndex(count, [&](std::size_t i) { return judge.IsUnwritten(i); }).value_or(0);
    throw WrongResult(
        "the reference wrote nothing to {}[{}], so that cannot be checked; give the buffer a 'fill', "
        "or the check a 'count'",
        label, first);
  }
  std::string unsound;
  if (reduction != Reduction::kNone) {
    if (!judge.Agrees(Reduced(*repeated, count, reduction), Reduced(wanted, count, reduction)))
      unsound = label;
  } else if (const auto bad = FindFirstIndex(count, [&](std::size_t i) {
               return !judge.IsUnwritten(i) && !judge.Agrees(*repeated, i);
             })) {
    unsound = fmt::format("{}[{}]", label, *bad);
  }
  if (unsound.empty()) return count - unwritten;
  throw WrongResult(
      "the {} computes {} from poison, or differently in each run, so that cannot be checked; {}",
      admits_unwritten ? "original" : "reference", unsound, kRemedy);
}

void Comparison::Require(const Numbers& got, Reduction reduction) const {
  const Judge judge(*this);
  if (reduction == Reduction::kNone) {
    if (got.size() < count)
      throw WrongResult("wrong result: {} has {} numbers, wanted {}", label, got.size(), count);
    const auto bad = FindFirstIndex(count, [&](std::size_t i) { return !judge.Admits(got, i); });
    if (bad) judge.Refuse(got, *bad);
    return;
  }
  if (reduction != Reduction::kSum) judge.RequireWritten(got);
  const Reduced reduced(got, got.size(), reduction);
  const Reduced expected(wanted, count, reduction);
  if (judge.Agrees(reduced, expected)) return;
  throw WrongResult(
      "wrong result: {} reduces to {}, wanted {} within {:.3g}{}", label, Text(reduced.value, got.type()),
      Text(expected.value, got.type()), static_cast<double>(judge.Tolerance(expected.value)),
      std::isnan(reduced.value) ? "; a buffer that is not written all over needs a 'fill'" : "");
}

double TypicalMagnitude(const Numbers& numbers) {
  // Counts by exponent. A number that repeats, as a marker for "none" does, counts once.
  constexpr int kMantissaBits = std::numeric_limits<double>::digits - 1;
  constexpr std::size_t kExponents = 1 << (63 - kMantissaBits);
  std::array<std::size_t, kExponents> counts{};
  std::array<double, kExponents> last{};
  std::size_t total = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const double magnitude = std::abs(numbers.Get(i));
    if (!std::isfinite(magnitude)) continue;
    const std::size_t exponent = std::bit_cast<std::uint64_t>(magnitude) >> kMantissaBits;
    if (counts[exponent] > 0 && last[exponent] == magnitude) continue;
    last[exponent] = magnitude;
    ++counts[exponent];
    ++total;
  }
  const auto quantile = [&](std::size_t part) {
    std::size_t exponent = 0;
    for (std::size_t seen = counts[0]; seen * part < total;) seen += counts[++exponent];
    return std::bit_cast<double>(std::uint64_t{exponent} << kMantissaBits);
  };
  // The median, unless the numbers span a far wider range than those of a bell curve do.
  return std::min(quantile(2), 8 * quantile(10));
}

}  // namespace clgauge

#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/host_array.h"
#include "support/errors.h"
#include "support/serializable.h"

namespace clgauge {

// The row fails.
class WrongResult : public Error {
 public:
  using Error::Error;
};

// A wrong result after which the process's own memory cannot be trusted.
class StrayWrite : public WrongResult {
 public:
  using WrongResult::WrongResult;
};

// The most that one rounding changes a value by, relative to that value.
template <typename T>
inline constexpr double kRoundoff = std::numeric_limits<T>::epsilon() / 2;

struct Expected {
  double value = 0;
  double tolerance = 0;  // absolute

  // Never true of NaN, which is what poison reads as.
  bool Admits(double got) const { return got == value || std::abs(got - value) <= tolerance; }
};

// What a row has to say beside its time.
struct Remarks {
  std::string label;                      // such as "zero-copy"
  std::map<std::string, double> figures;  // by their keys in the result file, such as a measured error
  std::vector<std::string> warnings;

  void Add(const Remarks& more);
  CLGAUGE_SERIALIZABLE(label, figures, warnings)
};

struct Check {
  std::string buffer;
  // Throws WrongResult. What it returns, such as a measured error, goes into the row.
  std::function<Remarks(const HostArray& got)> judge;
};

// Makes a problem's checks from its filled buffers. Called once for all of the variants at a point, and the
// inputs outlive the checks. A cheap oracle computes inside its check; a costly one computes here, once.
using Oracle = std::function<std::vector<Check>(const Arrays& inputs)>;

// The lowest index that `first_in(begin, end)` finds in any range of [0, count). Uses all cores.
std::optional<std::size_t> FindFirst(
    std::size_t count, const std::function<std::optional<std::size_t>(std::size_t, std::size_t)>& first_in);

// The lowest index in [0, count) for which `holds` is true. That is called from many threads.
template <typename Predicate>
std::optional<std::size_t> FindFirstIndex(std::size_t count, const Predicate& holds) {
  return FindFirst(count, [&](std::size_t begin, std::size_t end) -> std::optional<std::size_t> {
    for (std::size_t i = begin; i < end; ++i) {
      if (holds(i)) return i;
    }
    return std::nullopt;
  });
}

[[noreturn]] void ThrowMismatch(std::string_view buffer, std::size_t index, double got, Expected expected);

// Holds every element against `expect(index)`, which returns an Expected and is called from many threads.
template <typename T, typename Expect>
void RequireEach(std::string_view buffer, std::span<const T> got, const Expect& expect) {
  const auto bad = FindFirstIndex(
      got.size(), [&](std::size_t i) { return !expect(i).Admits(static_cast<double>(got[i])); });
  if (bad) ThrowMismatch(buffer, *bad, static_cast<double>(got[*bad]), expect(*bad));
}

// RequireEach() as a check.
template <typename T, typename Expect>
Check ExpectEach(const std::string& buffer, Expect expect) {
  return {.buffer = buffer, .judge = [buffer, expect = std::move(expect)](const HostArray& got) {
            RequireEach(buffer, got.As<const T>(), expect);
            return Remarks();
          }};
}

}  // namespace clgauge

#include "reference/math.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace clgauge::reference::math {

std::span<const Function> Functions() {
  static constexpr std::array<Function, 5> kFunctions{{
      {"exp", [](double x) { return std::exp(x); }, 3, 4},
      {"log", [](double x) { return std::log(x); }, 3, 4},
      {"sin", [](double x) { return std::sin(x); }, 4, 4},
      {"sqrt", [](double x) { return std::sqrt(x); }, 3, 4},
      {"div", [](double x) { return 3 / x; }, 2.5, 3},
  }};
  return kFunctions;
}

double Ulp(double value) {
  using Limits = std::numeric_limits<float>;
  const double normal = std::max<double>(std::abs(value), Limits::min());
  return std::ldexp(double{Limits::epsilon()}, std::ilogb(normal));
}

Sum Oracle(const Function& function, double first, double spacing, std::size_t calls) {
  Sum sum;
  for (std::size_t call = 0; call < calls; ++call) {
    const double term = function.exact(first + spacing * static_cast<double>(call));
    sum.value += term;
    sum.magnitude += std::abs(term);
  }
  return sum;
}

}  // namespace clgauge::reference::math

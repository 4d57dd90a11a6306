#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace clgauge::reference::math {

struct Function {
  std::string_view name;
  double (*exact)(double);
  double allowed_ulp;   // by the OpenCL specification, in single precision
  double embedded_ulp;  // the same in its embedded profile
};

// exp, log, sin, sqrt, and div, which is 3 / x.
std::span<const Function> Functions();

// The distance between floats of this size.
double Ulp(double value);

struct Sum {
  double value = 0;
  double magnitude = 0;  // of its terms, which is what rounding errors grow with
};

// Over the arguments first, first + spacing, first + 2 spacing...
Sum Oracle(const Function& function, double first, double spacing, std::size_t calls);

}  // namespace clgauge::reference::math

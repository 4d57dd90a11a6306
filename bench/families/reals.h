#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <type_traits>

#include "model/case.h"
#include "model/point.h"

// For families whose kernels include reals.cl, and for the `type` axis that chooses their precision.
namespace clgauge::families {

inline Axis TypeAxis() {
  return {.name = "type", .meaning = "single or double precision", .words = {"f32", "f64"}};
}

// Calls `describe` with a float or a double, for its type alone.
template <typename Describe>
auto WithReal(const Point& at, const Describe& describe) {
  return at.Word("type") == "f64" ? describe(double{}) : describe(float{});
}

// How many values fill one of the device's vector registers, taken to have at least 16 bytes.
template <typename Real>
std::size_t VectorWidth(const Device& device) {
  return std::max<std::size_t>(device.float_vector_width, 4) * sizeof(float) / sizeof(Real);
}

// The build options that reals.cl needs. Throws Unsupported if the device lacks the type.
template <typename Real>
std::string RealsOptions(const Device& device, std::size_t width) {
  constexpr bool kIsDouble = std::is_same_v<Real, double>;
  if (kIsDouble) RequireFp64(device);
  return (kIsDouble ? " -DREAL=double" : " -DREAL=float") + Defines({{"WIDTH", width}});
}

}  // namespace clgauge::families

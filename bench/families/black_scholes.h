#pragma once

#include <cstddef>

#include "model/case.h"
#include "model/point.h"

// The parts that `end_to_end` builds on. Each takes a point with `n`, the number of options.
namespace clgauge::families::black_scholes {

inline constexpr std::size_t kGpuWidth = 4;  // options for each work-item of Tuned()

Problem ProblemAt(const Point& at, const Device& device);
Method Tuned(const Point& at, const Device& device);
Method Tbb(const Point& at, const Device& device);

}  // namespace clgauge::families::black_scholes

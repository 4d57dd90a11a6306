#pragma once

#include "model/case.h"
#include "model/point.h"

// The parts that `end_to_end` builds on. Each takes a point with `n`, the picture's side, and `type`.
namespace clgauge::families::mandelbrot {

Problem ProblemAt(const Point& at, const Device& device);
Method Tuned(const Point& at, const Device& device);
Method Tbb(const Point& at, const Device& device);

}  // namespace clgauge::families::mandelbrot

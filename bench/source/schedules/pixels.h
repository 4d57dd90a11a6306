#pragma once

#include <vector>

#include "source/nest/definitions.h"
#include "source/schedules/scheduling.h"

// Reads of two-dimensional images, for a schedule that makes them ahead of the kernel.
namespace clgauge::source::nest {

struct Pixel {
  Expr read;  // the call, or the one channel of it that is taken
  Expr image;
  Expr coordinates;          // resolved, as a list of two numbers
  bool needs_clamp = false;  // nothing says what a read beyond the edges gives
};

// Those that ReadWithin() can make at any coordinates. That takes a sampler which the source shows, or none.
std::vector<Pixel> PixelsIn(const Kernel& kernel, const Block& block, const Definitions& definitions);

// The same read at coordinates that the original may never have used. It is right wherever the original is.
Expr ReadWithin(const Pixel& pixel, const Expr& coordinates);

}  // namespace clgauge::source::nest

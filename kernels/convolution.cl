// Filters an image with a square mask, as neural networks do: not flipped, and with zeros around the image.
// The `tuned` variant is in convolution_cpu.cl and convolution_gpu.cl.
#include "grid.cl"

// The mask covers REACH cells before the one that it computes, and AFTER cells after it.
#define REACH (MASK / 2)
#define AFTER (MASK - 1 - REACH)

// naive: one pixel for each work-item, with a load and a check of the border for each weight.

kernel void naive(global const float* in, constant float* weights, global float* out, int n, int mask) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  float sum = 0.0f;
  for (int row = 0; row < mask; ++row) {
    for (int column = 0; column < mask; ++column) {
      sum += weights[row * mask + column] * load_cell(in, n, y + row - mask / 2, x + column - mask / 2);
    }
  }
  store_cell(sum, out, n, y, x);
}

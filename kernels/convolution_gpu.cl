// convolution/tuned on a GPU: a block of pixels in each work-item's registers. The mask's size is a constant,
// so the loops unroll, and each row is loaded once and added to every row of the block that it bears on.
#include "convolution.cl"
// After REACH is defined.
#include "grid_quads.cl"

// A finished row is stored after this many more loads. A large mask needs its registers back soon; a small
// one gains more from having all of its loads in flight before the first store.
#define LAG (MASK > 5 ? 1 : ROWS)

INLINE void add_source_row(const Window* window, int source, const float* weights, float4 sums[ROWS]) {
#pragma unroll
  for (int column = 0; column < MASK; ++column) {
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      const int mask_row = source - row + REACH;
      if (mask_row < 0 || mask_row >= MASK) continue;
      sums[row] +=
          weights[mask_row * MASK + column] * four_from(window, source, quad_start(row) + column - REACH);
    }
  }
}

INLINE void filter_block(global const float* in, const float* weights, global float* out, int n, int y, int x,
                         bool interior) {
  float4 sums[ROWS] = {0};
#pragma unroll
  for (int source = -REACH; source < ROWS + AFTER + LAG; ++source) {
    if (source < ROWS + AFTER) {
      Window window;
      load_window(&window, in, n, y, x, source, interior);
      add_source_row(&window, source, weights, sums);
    }
    const int row = source - AFTER - LAG;
    if (row >= 0) store_quad(sums[row], out, n, y + row, x + quad_start(row), interior);
  }
}

kernel void filter_quads(global const float* in, constant float* mask, global float* out, int n) {
  const int x = get_global_id(0) * 4;
  const int y = get_global_id(1) * ROWS;

  // Four at a time: loaded one by one, the weights would take more instructions than the pixels.
  float weights[MASK * MASK];
#pragma unroll
  for (int i = 0; i < MASK * MASK / 4; ++i) vstore4(((constant float4*)mask)[i], i, weights);
#pragma unroll
  for (int i = MASK * MASK / 4 * 4; i < MASK * MASK; ++i) weights[i] = mask[i];

  if (is_interior_block(n, y, x)) {
    filter_block(in, weights, out, n, y, x, true);
  } else {
    filter_block(in, weights, out, n, y, x, false);
  }
}

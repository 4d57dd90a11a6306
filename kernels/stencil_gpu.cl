// stencil/tuned on a GPU: a block of cells in each work-item's registers. All of its 16-byte loads are in
// flight at once, and there is no barrier to wait at.
#include "stencil.cl"
// After REACH is defined.
#include "grid_quads.cl"

INLINE void sweep_block(global const float* in, global float* out, int n, int y, int x, bool interior) {
  Window windows[ROWS + 2];
#pragma unroll
  for (int row = -1; row <= ROWS; ++row) load_window(&windows[row + 1], in, n, y, x, row, interior);
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const Window* here = &windows[row + 1];
    const int column = quad_start(row);
    const float4 mean = MEAN(four_from(here, row, column - 1), four_from(here, row, column + 1),
                             four_from(here - 1, row - 1, column), four_from(here + 1, row + 1, column));
    store_quad(mean, out, n, y + row, x + column, interior);
  }
}

kernel void sweep_quads(global const float* restrict in, global float* restrict out, int n) {
  const int x = get_global_id(0) * 4;
  const int y = get_global_id(1) * ROWS;
  if (SKEW != 0 && is_interior_block(n, y, x)) {  // without skew, the checks cost too little to matter
    sweep_block(in, out, n, y, x, true);
  } else {
    sweep_block(in, out, n, y, x, false);
  }
}

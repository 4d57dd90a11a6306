// One Jacobi sweep: every cell becomes the mean of its four neighbours, with zeros around the grid.
// The `tuned` variant is in stencil_cpu.cl and stencil_gpu.cl, and `temporal` in stencil_temporal_*.cl.
#include "grid.cl"

#define REACH 1
#define MEAN(left, right, above, below) (0.25f * ((left) + (right) + (above) + (below)))

// ---- naive: one cell for each work-item. The caches serve three of its four loads.

kernel void naive(global const float* in, global float* out, int n) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const float mean = MEAN(load_cell(in, n, y, x - 1), load_cell(in, n, y, x + 1), load_cell(in, n, y - 1, x),
                          load_cell(in, n, y + 1, x));
  store_cell(mean, out, n, y, x);
}

// ---- tiled: the textbook cure. A group loads its tile and the cells around it into local memory, once.

kernel void tiled(global const float* in, global float* out, int n) {
  local float tile[TILE + 2][TILE + 2];
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int column = get_local_id(0) + 1;
  const int row = get_local_id(1) + 1;
  tile[row][column] = load_cell(in, n, y, x);
  if (column == 1) tile[row][0] = load_cell(in, n, y, x - 1);
  if (column == TILE) tile[row][TILE + 1] = load_cell(in, n, y, x + 1);
  if (row == 1) tile[0][column] = load_cell(in, n, y - 1, x);
  if (row == TILE) tile[TILE + 1][column] = load_cell(in, n, y + 1, x);
  barrier(CLK_LOCAL_MEM_FENCE);
  const float mean =
      MEAN(tile[row][column - 1], tile[row][column + 1], tile[row - 1][column], tile[row + 1][column]);
  store_cell(mean, out, n, y, x);
}

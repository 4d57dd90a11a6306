// One Jacobi sweep: every cell becomes the mean of its four neighbours, with zeros around the grid.
// The `temporal` variant is in stencil_temporal.cl.
#define REACH 1

#include "grid_lines.cl"
#include "grid_quads.cl"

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

// ---- tuned, on a GPU: a block of cells in each work-item's registers. All of its 16-byte loads are in
// flight at once, and there is no barrier to wait at.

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
    store_quad(mean, out, n, y + row, x + column);
  }
}

kernel void sweep_quads(global const float* restrict in, global float* restrict out, int n) {
  const int x = get_global_id(0) * 4;
  const int y = get_global_id(1) * ROWS;
  if (is_interior_block(n, y, x)) {
    sweep_block(in, out, n, y, x, true);
  } else {
    sweep_block(in, out, n, y, x, false);
  }
}

// ---- tuned, on a CPU: each work-item walks along ROWS rows at once, which keeps more streams from memory
// going than one would. Each row follows the cache lines of its own output, so their columns are staggered.

// Takes `before` and `lines` one line further.
INLINE void sweep_step(global const float* in, global float* out, int n, int top, int x, float16 before[ROWS],
                       float16 lines[ROWS], bool interior) {
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const int y = top + row;
    const int column = x + line_start(n, y);
    prefetch_line(in + offset_of(n, y + 1, x) + PREFETCH_DISTANCE);
    const float16 after = load_cells(in, n, y, column + LINE, interior);
    const float16 mean =
        MEAN(left_of(lines[row], before[row]), right_of(lines[row], after),
             load_cells(in, n, y - 1, column, interior), load_cells(in, n, y + 1, column, interior));
    store_cells(mean, out, n, y, column, interior);
    before[row] = lines[row];
    lines[row] = after;
  }
}

kernel void sweep_lines(global const float* restrict in, global float* restrict out, int n) {
  const int bands = (n + ROWS - 1) / ROWS;
  const int end = share_end(bands) * ROWS;
  for (int y = share_begin(bands) * ROWS; y < end; y += ROWS) {
    float16 before[ROWS] = {0};
    float16 lines[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; ++row)
      lines[row] = load_cells(in, n, y + row, line_start(n, y + row), false);
    for (int x = 0; x < n + most_stagger(n); x += LINE) {
      if (x >= most_stagger(n) && y > 0 && y + ROWS < n) {
        for (; x + 2 * LINE <= n; x += LINE) sweep_step(in, out, n, y, x, before, lines, true);
      }
      sweep_step(in, out, n, y, x, before, lines, false);
    }
  }
}

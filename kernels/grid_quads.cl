// A grid in quads, for GPUs: four neighbouring cells in one 16-byte access, which must be aligned.
// The host defines SKEW as n % 4, and the including file REACH: how far its neighbours lie from a cell.
#ifndef GRID_QUADS_CL
#define GRID_QUADS_CL

#include "grid.cl"

// Four cells from any column, one at a time.
INLINE float4 load_four(global const float* grid, int n, int y, int x) {
  return (float4)(load_cell(grid, n, y, x), load_cell(grid, n, y, x + 1), load_cell(grid, n, y, x + 2),
                  load_cell(grid, n, y, x + 3));
}

INLINE void store_four(float4 cells, global float* grid, int n, int y, int x) {
  store_cell(cells.x, grid, n, y, x);
  store_cell(cells.y, grid, n, y, x + 1);
  store_cell(cells.z, grid, n, y, x + 2);
  store_cell(cells.w, grid, n, y, x + 3);
}

// Unless n is a multiple of 4, the quads of each row start a little further left than those of the row above.
// This is the start, from -3 to 0, in the row that lies `row` rows below a multiple of 4. Unrolled loops make
// it a constant, so it costs nothing.
INLINE int quad_start(int row) { return -(row * SKEW & 3); }

// A quad must start at column x. Without skew, one that starts in the grid also ends there.
INLINE float4 load_quad(global const float* grid, int n, int y, int x) {
  if (SKEW != 0) return load_four(grid, n, y, x);
  return is_inside(n, y, x) ? *(global const float4*)(grid + offset_of(n, y, x)) : 0.0f;
}

// Callers pass a constant for `interior`, to leave out the checks.
INLINE void store_quad(float4 cells, global float* grid, int n, int y, int x, bool interior) {
  if (interior || (is_inside(n, y, x) && (SKEW == 0 || x + 3 < n))) {
    *(global float4*)(grid + (y * n + x)) = cells;
  } else if (SKEW != 0) {
    store_four(cells, grid, n, y, x);
  }
}

// A work-item computes one quad in each of ROWS rows, which with skew is a multiple of 4. Its block has its
// corner at (y, x), and the rows and columns below count from there.

#define SIDE_QUADS ((REACH + (SKEW != 0 ? 3 : 0) + 3) / 4)

// What a work-item needs of one row. It stays in registers, and loads that nothing uses are dropped.
typedef struct {
  float cells[4 * (2 * SIDE_QUADS + 1)];
} Window;

INLINE void load_window(Window* window, global const float* grid, int n, int y, int x, int row,
                        bool interior) {
  y += row;
  x += quad_start(row);
#pragma unroll
  for (int quad = -SIDE_QUADS; quad <= SIDE_QUADS; ++quad) {
    const bool is_whole = interior || (SKEW == 0 && is_inside(n, y, x + 4 * quad));
    const float4 border = SKEW == 0 ? 0.0f : load_four(grid, n, y, x + 4 * quad);
    const float4 cells = is_whole ? ((global const float4*)(grid + (y * n + x)))[quad] : border;
    vstore4(cells, SIDE_QUADS + quad, window->cells);
  }
}

// Four cells of that row, from any column near the block.
INLINE float4 four_from(const Window* window, int row, int column) {
  const float* cells = window->cells + 4 * SIDE_QUADS + column - quad_start(row);
  return (float4)(cells[0], cells[1], cells[2], cells[3]);
}

// Whether a block can do without the checks at the border. 32 neighbours get the same answer, since
// work-items that run together and disagree would all wait for both kinds of code.
INLINE bool is_interior_block(int n, int y, int x) {
  const int left = x & -(32 * 4);
  return is_inside(n, y - REACH, left - 4 * SIDE_QUADS - 3) &&
         is_inside(n, y + ROWS - 1 + REACH, left + 32 * 4 + 4 * SIDE_QUADS);
}

#endif

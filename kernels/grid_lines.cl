// A grid in cache lines, for CPUs: LINE neighbouring cells of a row at once.
//
// Callers pass a constant for `interior`, true where all cells are known to be in the grid. So the code for
// the bulk of the grid is compiled without checks, and the code for its border stays out of the way.
#ifndef GRID_LINES_CL
#define GRID_LINES_CL

#include "grid.cl"

// The column, from 1 - LINE to 0, at which the cache line that holds the first cell of row y starts.
INLINE int line_start(int n, int y) { return -(int)(offset_of(n, y, 0) & (LINE - 1)); }

// How far before column 0 that can be.
INLINE int most_stagger(int n) { return n % LINE == 0 ? 0 : LINE - 1; }

// The left and right neighbours of the cells in `line`. A shuffle costs less than a load across two lines.
INLINE float16 left_of(float16 line, float16 before) {
  return (float16)(before.sf, line.lo, line.s89ab, line.scde);
}
INLINE float16 right_of(float16 line, float16 after) {
  return (float16)(line.s123, line.s4567, line.hi, after.s0);
}

__attribute__((noinline)) float16 load_cell_by_cell(global const float* grid, int n, int y, int x) {
  float cells[LINE];
  for (int lane = 0; lane < LINE; ++lane) cells[lane] = load_cell(grid, n, y, x + lane);
  return UNALIGNED(private, cells);
}

// From any column.
INLINE float16 load_cells(global const float* grid, int n, int y, int x, bool interior) {
  const long offset = offset_of(n, y, x);
  if (interior) return UNALIGNED(global const, grid + offset);
  if (y < 0 || y >= n) return 0.0f;
  if (offset < 0 || offset + LINE > (long)n * n) return load_cell_by_cell(grid, n, y, x);
  // Lanes that overhang this row fall on its neighbours. They are safe to read, and then cleared.
  return as_uint16(x + LANES) < (uint)n ? UNALIGNED(global const, grid + offset) : 0.0f;
}

__attribute__((noinline)) void store_cell_by_cell(float16 values, global float* grid, int n, int y, int x) {
  float cells[LINE];
  UNALIGNED(private, cells) = values;
  for (int lane = max(0, -x); lane < min(LINE, n - x); ++lane) store_cell(cells[lane], grid, n, y, x + lane);
}

// With STREAMING_STORES, a cache line must start at column x.
INLINE void store_cells(float16 values, global float* grid, int n, int y, int x, bool interior) {
  if (!interior && !(is_inside(n, y, x) && x + LINE <= n)) {
    if (x + LINE > 0 && x < n) store_cell_by_cell(values, grid, n, y, x);
  } else if (STREAMING_STORES) {
    store_line(values, grid + offset_of(n, y, x));
  } else {
    UNALIGNED(global, grid + offset_of(n, y, x)) = values;
  }
}

#endif

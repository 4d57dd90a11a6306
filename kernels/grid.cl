// Reading and writing an n x n grid of floats, stored row after row. Cells outside the grid read as zero, and
// writes to them are dropped.
#ifndef GRID_CL
#define GRID_CL

#include "cache_line.cl"

INLINE bool is_inside(int n, int y, int x) { return (uint)y < (uint)n && (uint)x < (uint)n; }

INLINE long offset_of(int n, int y, int x) { return (long)y * n + x; }

INLINE float load_cell(global const float* grid, int n, int y, int x) {
  return is_inside(n, y, x) ? grid[offset_of(n, y, x)] : 0.0f;
}

INLINE void store_cell(float value, global float* grid, int n, int y, int x) {
  if (is_inside(n, y, x)) grid[offset_of(n, y, x)] = value;
}

#endif

// convolution/tuned on a CPU: each work-item walks along ROWS rows, one cache line of each at a time.
//
// Rather than load the image at every shift, it shifts the sum: after each column of the mask, the sum moves
// one pixel to the right. What moves out of a line is kept in `carried`, and moves into the next.
#include "convolution.cl"
#include "grid_lines.cl"

// STAGGERED rows follow the cache lines of their own output, as streaming stores need. Otherwise they keep to
// the same columns and share their loads, which matters more for a large mask.
INLINE int column_in(int n, int y, int x) { return STAGGERED ? x + line_start(n, y) : x; }

INLINE void filter_step(global const float* in, constant float* weights, global float* out, int n, int y,
                        int x, float16 carried[ROWS][MASK], bool interior) {
  float16 cells[ROWS][MASK];
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    prefetch_line(in + offset_of(n, y + row + AFTER, x) + PREFETCH_DISTANCE);
#pragma unroll
    for (int k = 0; k < MASK; ++k) {
      const bool is_shared = !STAGGERED && row > 0 && k + 1 < MASK;
      cells[row][k] =
          is_shared ? cells[row - 1][k + 1]
                    : load_cells(in, n, y + row + k - REACH, column_in(n, y + row, x) + AFTER, interior);
    }
  }
  float16 sums[ROWS];
#pragma unroll
  for (int column = 0; column < MASK; ++column) {
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      float16 sum = weights[column] * cells[row][0];
#pragma unroll
      for (int k = 1; k < MASK; ++k) sum += weights[k * MASK + column] * cells[row][k];
      if (column > 0) {
        sum += left_of(sums[row], carried[row][column]);
        carried[row][column] = sums[row];
      }
      sums[row] = sum;
    }
  }
#pragma unroll
  for (int row = 0; row < ROWS; ++row)
    store_cells(sums[row], out, n, y + row, column_in(n, y + row, x), interior);
}

kernel void filter_lines(global const float* restrict in, constant float* restrict weights,
                         global float* restrict out, int n) {
  const int stagger = STAGGERED ? most_stagger(n) : 0;
  const int bands = (n + ROWS - 1) / ROWS;
  const int end = share_end(bands) * ROWS;
  for (int y = share_begin(bands) * ROWS; y < end; y += ROWS) {
    float16 carried[ROWS][MASK] = {{0}};
    // A line before the row brings in its first AFTER pixels.
    for (int x = -LINE; x < n + stagger; x += LINE) {
      if (x >= stagger && y >= REACH && y + ROWS + AFTER <= n) {
        for (; x + LINE + AFTER <= n; x += LINE) filter_step(in, weights, out, n, y, x, carried, true);
      }
      filter_step(in, weights, out, n, y, x, carried, false);
    }
  }
}

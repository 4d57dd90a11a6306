// Filters an image with a square mask, as neural networks do: not flipped, and with zeros around the image.
// The mask covers REACH cells before the one that it computes, and AFTER cells after it.
#define REACH (MASK / 2)
#define AFTER (MASK - 1 - REACH)

#include "grid_lines.cl"
#include "grid_quads.cl"

// ---- naive: one pixel for each work-item, with a load and a check of the border for each weight.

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

// ---- tuned, on a GPU: a block of pixels in each work-item's registers. The mask's size is a constant, so
// the loops unroll, and each row is loaded once and added to every row of the block that it bears on.

INLINE void filter_block(global const float* in, constant float* weights, global float* out, int n, int y,
                         int x, bool interior) {
  float4 sums[ROWS] = {0};
#pragma unroll
  for (int source = -REACH; source < ROWS + AFTER; ++source) {
    Window window;
    load_window(&window, in, n, y, x, source, interior);
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      const int mask_row = source - row + REACH;
      if (mask_row < 0 || mask_row >= MASK) continue;
#pragma unroll
      for (int column = 0; column < MASK; ++column) {
        sums[row] +=
            weights[mask_row * MASK + column] * four_from(&window, source, quad_start(row) + column - REACH);
      }
    }
  }
#pragma unroll
  for (int row = 0; row < ROWS; ++row) store_quad(sums[row], out, n, y + row, x + quad_start(row));
}

kernel void filter_quads(global const float* restrict in, constant float* weights, global float* restrict out,
                         int n) {
  const int x = get_global_id(0) * 4;
  const int y = get_global_id(1) * ROWS;
  if (is_interior_block(n, y, x)) {
    filter_block(in, weights, out, n, y, x, true);
  } else {
    filter_block(in, weights, out, n, y, x, false);
  }
}

// ---- tuned, on a CPU: each work-item walks along ROWS rows, one cache line of each at a time.
//
// Rather than load the image at every shift, it shifts the sum: after each column of the mask, the sum moves
// one pixel to the right. What moves out of a line is kept in `carried`, and moves into the next.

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
    for (int x = -LINE; x < n + stagger;
         x += LINE) {  // a line before the row brings in its first AFTER pixels
      if (x >= stagger && y >= REACH && y + ROWS + AFTER <= n) {
        for (; x + LINE + AFTER <= n; x += LINE) filter_step(in, weights, out, n, y, x, carried, true);
      }
      filter_step(in, weights, out, n, y, x, carried, false);
    }
  }
}

// matmul/tuned on a CPU. A core wants one work-item with a long job, in explicit vectors.
//
// A work-item owns a strip of C, PANEL_WIDTH columns wide. It copies DEPTH rows of those columns of B into a
// contiguous panel, which stays in the core's cache while the rows of A stream past. The sums of one block,
// BLOCK_ROWS by BLOCK_VECTORS vectors, fill the registers, so each value loaded feeds several multiply-adds.

#include "reals.cl"

#define BLOCK_WIDTH (BLOCK_VECTORS * WIDTH)

typedef union {
  Reals vectors[BLOCK_VECTORS];
  float floats[BLOCK_WIDTH];
} BlockRow;

// Copies the columns of B that one block needs, with zeros where the matrix ends.
void pack(global const float* b, size_t n, int columns, int depth, local BlockRow* packed) {
  for (int k = 0; k < depth; ++k, b += n) {
    if (columns >= BLOCK_WIDTH) {
      for (int j = 0; j < BLOCK_VECTORS; ++j) packed[k].vectors[j] = ((global const UnalignedReals*)b)[j].all;
    } else {
      for (int j = 0; j < BLOCK_WIDTH; ++j) packed[k].floats[j] = j < columns ? b[j] : 0;
    }
  }
}

void write_row(const BlockRow* sums, int columns, bool add, global float* c) {
  if (columns >= BLOCK_WIDTH) {
    global UnalignedReals* row = (global UnalignedReals*)c;
    for (int j = 0; j < BLOCK_VECTORS; ++j)
      row[j].all = add ? sums->vectors[j] + row[j].all : sums->vectors[j];
  } else {
    for (int j = 0; j < columns; ++j) c[j] = add ? sums->floats[j] + c[j] : sums->floats[j];
  }
}

// Where the matrix ends, the first row is computed again: that costs less than a test in the inner loop.
FULL_WIDTH void multiply_block(global const float* a, size_t n, int rows, int depth,
                               local const BlockRow* packed, BlockRow* block) {
  // Given indices, a compiler works them out in a vector, and spills sums to find the registers for that.
  global const float* a_rows[BLOCK_ROWS];
#pragma unroll
  for (int i = 0; i < BLOCK_ROWS; ++i) a_rows[i] = i < rows ? a + i * n : a;
  Reals sums[BLOCK_ROWS][BLOCK_VECTORS] = {{0}};
#if WIDTH < 16  // the 24 sums of a wider block leave no registers for a second pass
#pragma unroll 2
#endif
  for (int k = 0; k < depth; ++k) {
#pragma unroll
    for (int i = 0; i < BLOCK_ROWS; ++i) {
      const float factor = a_rows[i][k];
#pragma unroll
      for (int j = 0; j < BLOCK_VECTORS; ++j) sums[i][j] += factor * packed[k].vectors[j];
    }
  }
#pragma unroll
  for (int i = 0; i < BLOCK_ROWS; ++i) {
#pragma unroll
    for (int j = 0; j < BLOCK_VECTORS; ++j) block[i].vectors[j] = sums[i][j];
  }
}

kernel void multiply(global const float* a, global const float* b, global float* c, int n, int strip_rows) {
  local BlockRow panel[PANEL_WIDTH / BLOCK_WIDTH][DEPTH];
  const int left = get_global_id(0) * PANEL_WIDTH;
  const int right = min(left + PANEL_WIDTH, n);
  const int top = get_global_id(1) * strip_rows;
  const int bottom = min(top + strip_rows, n);

  for (int k = 0; k < n; k += DEPTH) {
    const int depth = min(DEPTH, n - k);
    for (int column = left; column < right; column += BLOCK_WIDTH) {
      pack(b + (size_t)k * n + column, n, right - column, depth, panel[(column - left) / BLOCK_WIDTH]);
    }
    for (int row = top; row < bottom; row += BLOCK_ROWS) {
      const int rows = min(BLOCK_ROWS, bottom - row);
      for (int column = left; column < right; column += BLOCK_WIDTH) {
        BlockRow block[BLOCK_ROWS];
        multiply_block(a + (size_t)row * n + k, n, rows, depth, panel[(column - left) / BLOCK_WIDTH], block);
        for (int i = 0; i < rows; ++i) {
          write_row(&block[i], right - column, k > 0, c + (size_t)(row + i) * n + column);
        }
      }
    }
  }
}

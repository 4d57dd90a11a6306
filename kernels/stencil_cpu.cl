// stencil/tuned on a CPU: each work-item walks along ROWS rows at once, which keeps more streams from memory
// going than one would. Each row follows the cache lines of its own output, so their columns are staggered.
#include "grid_lines.cl"
#include "stencil.cl"

// Takes `before` and `lines` one line further.
INLINE void sweep_step(global const float* in, global float* out, int n, int top, int x, float16 before[ROWS],
                       float16 lines[ROWS], bool interior) {
  float16 means[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const int y = top + row;
    const int column = x + line_start(n, y);
    prefetch_line(in + offset_of(n, y + 1, x) + PREFETCH_DISTANCE);
    const float16 after = load_cells(in, n, y, column + LINE, interior);
    means[row] = MEAN(left_of(lines[row], before[row]), right_of(lines[row], after),
                      load_cells(in, n, y - 1, column, interior), load_cells(in, n, y + 1, column, interior));
    before[row] = lines[row];
    lines[row] = after;
  }
  // Only now: where rows lie a multiple of 4 KiB apart, a load would wait for the store to the row above.
#pragma unroll
  for (int row = 0; row < ROWS; ++row)
    store_cells(means[row], out, n, top + row, x + line_start(n, top + row), interior);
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

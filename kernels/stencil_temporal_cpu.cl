// stencil/temporal on a CPU: DEPTH sweeps in one pass over memory, by the pipeline that
// stencil_temporal_gpu.cl explains.
//
// A work-item takes a strip that is narrow enough for all stages to stay in the nearest cache. It has
// STRIP_LINES good lines, then on either side a spoiled one (so DEPTH <= LINE) and one of zeros.
#include "grid_lines.cl"

#define ROWS_AHEAD 4

// One line of a row, in every stage.
typedef float16 Stages[DEPTH];

// Passes line x of row y through the stages. It replaces `above`, which is the next row's `centre`.
INLINE float16 flow(float16 below, Stages* above, Stages* centre, int n, int y, int x, bool interior) {
  const float16 weight = interior ? 0.25f : as_uint16(x + LANES) < (uint)n ? (float16)0.25f : 0.0f;
#pragma unroll
  for (int stage = 0; stage < DEPTH; ++stage) {
    const float16 line = centre[0][stage];
    const float16 sum =
        left_of(line, centre[-1][stage]) + right_of(line, centre[1][stage]) + above[0][stage] + below;
    above[0][stage] = below;
    below = interior || is_inside(n, y - stage - 1, 0) ? weight * sum : 0.0f;
  }
  return below;
}

kernel void pipeline_lines(global const float* restrict in, global float* restrict out, int n) {
  Stages rows[2][STRIP_LINES + 4] = {{{0}}};
  const int top = share_begin(n);
  const int bottom = share_end(n);
  const int left = get_global_id(1) * STRIP_LINES * LINE;
  const int right = min(left + STRIP_LINES * LINE, n);
  for (int y = top - DEPTH; y < bottom + DEPTH; ++y) {
    Stages* above = rows[y & 1] + 1;
    Stages* centre = rows[~y & 1] + 1;
    for (int x = left - LINE; x < right + LINE; x += LINE, ++above, ++centre) {
      prefetch_line(in + offset_of(n, y + ROWS_AHEAD, x));
      prefetch_line(out + offset_of(n, y + ROWS_AHEAD - DEPTH, x));
      const bool interior = y >= DEPTH && y < n && x >= 0 && x + LINE <= n;
      const float16 result = interior ? flow(load_cells(in, n, y, x, true), above, centre, n, y, x, true)
                                      : flow(load_cells(in, n, y, x, false), above, centre, n, y, x, false);
      if (y - DEPTH >= top && x >= left && x < right) store_cells(result, out, n, y - DEPTH, x, interior);
    }
  }
}

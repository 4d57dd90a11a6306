// temporal: DEPTH sweeps in one pass over memory.
//
// The grid is cut into strips, and rows flow down each through a pipeline with one stage for each sweep. A
// stage keeps two rows, `above` and `centre`. Given the row below them, it computes the centre row's next
// state and hands that to the next stage. Each sweep spoils one more cell at a strip's edges, so strips
// overlap.
#include "stencil.cl"

// ---- On a GPU, a group takes a strip, with four columns of every stage in each work-item's registers. Only
// their outer cells go through local memory. The strip's first and last HALO columns are the spoiled ones.

// Rows are loaded this far ahead of their use. As a multiple of 3 and of 2, it also lets the unrolled loop
// rotate a stage's rows without moves, and swap the two sides of the local arrays without arithmetic.
#define AHEAD 6

// Columns stay put here, so with skew they cannot be aligned in every row.
INLINE float4 load_columns(global const float* grid, int n, int y, int x) {
  return SKEW == 0 ? load_quad(grid, n, y, x, false) : load_four(grid, n, y, x);
}

INLINE void store_columns(float4 cells, global float* grid, int n, int y, int x) {
  if (SKEW == 0) {
    store_quad(cells, grid, n, y, x);
  } else {
    store_four(cells, grid, n, y, x);
  }
}

// Factors of zero keep the cells around the grid out of the sums: multiply-adds cost no more than adds.
INLINE float one_if_inside(int n, int position) { return is_inside(n, position, 0) ? 1.0f : 0.0f; }

kernel void pipeline_quads(global const float* restrict in, global float* restrict out, int n,
                           int strip_rows) {
  local float firsts[2][DEPTH][GROUP];
  local float lasts[2][DEPTH][GROUP];
  const int item = get_local_id(0);
  const int x = (int)get_group_id(0) * (4 * GROUP - 2 * HALO) - HALO + 4 * item;
  const bool is_unspoiled = 4 * item >= HALO && 4 * item < 4 * GROUP - HALO;
  const int top = get_group_id(1) * strip_rows;
  const int bottom = min(top + strip_rows, n);
  const float4 weight = 0.25f * (float4)(one_if_inside(n, x), one_if_inside(n, x + 1),
                                         one_if_inside(n, x + 2), one_if_inside(n, x + 3));

  float4 above[DEPTH];
  float4 centre[DEPTH];
#pragma unroll
  for (int stage = 0; stage < DEPTH; ++stage) {
    above[stage] = centre[stage] = 0.0f;
    firsts[0][stage][item] = lasts[0][stage][item] = 0.0f;
  }
  float4 ahead[AHEAD];
#pragma unroll
  for (int k = 0; k < AHEAD; ++k) ahead[k] = load_columns(in, n, top - DEPTH + k, x);

  for (int y = top - DEPTH; y < bottom + DEPTH;) {
#pragma unroll
    for (int k = 0; k < AHEAD; ++k, ++y) {
      barrier(CLK_LOCAL_MEM_FENCE);
      float4 below = ahead[k];
      ahead[k] = load_columns(in, n, y + AHEAD, x);
#pragma unroll
      for (int stage = 0; stage < DEPTH; ++stage) {
        const float left = lasts[k % 2][stage][max(item - 1, 0)];
        const float right = firsts[k % 2][stage][min(item + 1, GROUP - 1)];
        firsts[1 - k % 2][stage][item] = below.x;
        lasts[1 - k % 2][stage][item] = below.w;
        const float4 sides = (float4)(left, centre[stage].xyz) + (float4)(centre[stage].yzw, right);
        const float4 sum =
            sides + one_if_inside(n, y - stage - 2) * above[stage] + one_if_inside(n, y - stage) * below;
        above[stage] = centre[stage];
        centre[stage] = below;
        below = weight * sum;
      }
      if (is_unspoiled && y - DEPTH >= top && y - DEPTH < bottom) store_columns(below, out, n, y - DEPTH, x);
    }
  }
}

// ---- On a CPU, a work-item takes a strip that is narrow enough for all stages to stay in the nearest cache.
// It has STRIP_LINES good lines, then on either side a spoiled one (so DEPTH <= LINE) and one of zeros.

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

// stencil/temporal on a GPU: DEPTH sweeps in one pass over memory.
//
// The grid is cut into strips, and rows flow down each through a pipeline with one stage for each sweep. A
// stage keeps two rows, `above` and `centre`. Given the row below them, it computes the centre row's next
// state and hands that to the next stage. Each sweep spoils one more cell at a strip's edges, so strips
// overlap by HALO columns on either side.
//
// A group takes a strip, with four columns of every stage in each work-item's registers. Only their outer
// cells go through local memory. A cell costs three additions and nothing else: the sums are divided by
// 4^DEPTH once, at the end, which is exact. So cells must stay that factor below the largest float.
#define REACH 1
#include "grid_quads.cl"

// Rows are loaded this far ahead of their use. As a multiple of 3 and of 2, it also lets the unrolled loop
// rotate a stage's rows without moves, and swap the two sides of the local arrays without arithmetic.
#define AHEAD 6

// The outer cells of four stages travel together, since local memory is limited by the count of accesses.
#define BUNDLES ((DEPTH + 3) / 4)

// Beyond each row of zeros, the grid goes on as its own mirror image, negated. The two cancel in that row,
// which so stays zero in every stage without a check. One reflection is enough while DEPTH <= n.
INLINE int mirrored(int n, int y) { return y < 0 ? -2 - y : y > n ? 2 * n - y : y; }
INLINE float sign_of_row(int n, int y) { return is_inside(n, y, 0) ? 1.0f : -1.0f; }

// Columns stay put here, so with skew they cannot be aligned in every row.
INLINE void store_columns(float4 cells, global float* grid, int n, int y, int x) {
  if (SKEW == 0) {
    store_quad(cells, grid, n, y, x, false);
  } else {
    store_four(cells, grid, n, y, x);
  }
}

// Passes a row through one stage. With skew, the grid can end among the four columns.
INLINE float4 flow(float4 below, float4* above, float4* centre, float left, float right, int n, int x) {
  const float4 has_right = SKEW == 0 ? 1.0f : (float4)(x + 1 < n, x + 2 < n, x + 3 < n, 1);
  const float4 sides = (float4)(left, (*centre).xyz) + has_right * (float4)((*centre).yzw, right);
  const float4 sum = sides + (*above + below);  // in this order, a mirror image rounds alike
  *above = *centre;
  *centre = below;
  return sum;
}

// With `restrict`, the compiler could move the early loads past the barriers, down to where they are used.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void pipeline_quads(global const float* in,
                                                                              global float* out, int n,
                                                                              int strip_rows) {
  // Work-item i writes place i + 1. Those outside the grid write nothing, and so leave zeros.
  local float4 firsts[2][BUNDLES][GROUP + 2];
  local float4 lasts[2][BUNDLES][GROUP + 2];
  const int item = get_local_id(0);
  const int x = (int)get_group_id(0) * (4 * GROUP - 2 * HALO) - HALO + 4 * item;
  const bool is_unspoiled = 4 * item >= HALO && 4 * item < 4 * GROUP - HALO;
  const int top = get_group_id(1) * strip_rows;
  const int bottom = min(top + strip_rows, n);
  for (int place = item; place < GROUP + 2; place += GROUP) {
    for (int i = 0; i < 2 * BUNDLES; ++i) firsts[i % 2][i / 2][place] = lasts[i % 2][i / 2][place] = 0;
  }

  float4 above[DEPTH] = {0};
  float4 centre[DEPTH] = {0};
  float4 ahead[AHEAD];
#pragma unroll
  for (int k = 0; k < AHEAD; ++k) ahead[k] = load_quad(in, n, mirrored(n, top - DEPTH + k), x);

  for (int y = top - DEPTH; y < bottom + DEPTH;) {
#pragma unroll
    for (int k = 0; k < AHEAD; ++k, ++y) {
      barrier(CLK_LOCAL_MEM_FENCE);
      float4 row = ahead[k] * sign_of_row(n, y);
      ahead[k] = load_quad(in, n, mirrored(n, y + AHEAD), x);
#pragma unroll
      for (int bundle = 0; bundle < BUNDLES; ++bundle) {
        float left[4], right[4], first[4] = {0}, last[4] = {0};
        vstore4(lasts[k % 2][bundle][item], 0, left);
        vstore4(firsts[k % 2][bundle][item + 2], 0, right);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          const int stage = 4 * bundle + i;
          if (stage >= DEPTH) continue;
          first[i] = row.x;
          last[i] = row.w;
          row = flow(row, &above[stage], &centre[stage], left[i], right[i], n, x);
        }
        if (is_inside(n, 0, x)) {
          firsts[1 - k % 2][bundle][item + 1] = vload4(0, first);
          lasts[1 - k % 2][bundle][item + 1] = vload4(0, last);
        }
      }
      if (is_unspoiled && y - DEPTH >= top && y - DEPTH < bottom) {
        store_columns(row * (1.0f / (1L << 2 * DEPTH)), out, n, y - DEPTH, x);
      }
    }
  }
}

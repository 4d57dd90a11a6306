// matmul/tuned on a GPU, in portable OpenCL C.
//
// A group computes one tile of C, in steps of DEPTH along k. Each work-item keeps ITEM_ROWS by ITEM_COLUMNS
// sums in registers, so a value read from local memory feeds many multiply-adds. No load is waited for: the
// next step's tiles of A and B, and the next factors, are fetched while the present ones are in use.
//
// Two more cuts along k keep every compute unit busy when the tiles alone would not:
// - A group has SLICES sets of work-items, and each takes its own slice of every step.
// - Tiles that would leave the last round of groups nearly empty are cut into parts, one for each group.
#include "matmul_gpu_tiles.cl"

#define SLICE_SIZE (GROUP_WIDTH * GROUP_HEIGHT)
#define GROUP_SIZE (SLICES * SLICE_SIZE)
#define DEPTH (SLICES * SLICE_DEPTH)

// The remainder tells the compiler the range, which makes most of the index arithmetic below constant.
INLINE uint item(void) { return (uint)get_local_id(0) % GROUP_SIZE; }
INLINE uint slice(void) { return item() / SLICE_SIZE; }

// A work-item's place in its slice. Neighbours share a column in pairs, so one read serves them both.
INLINE uint item_x(void) { return item() / 2 % GROUP_WIDTH; }
INLINE uint item_y(void) { return item() % SLICE_SIZE / (2 * GROUP_WIDTH) * 2 + item() % 2; }

// ---- From global to local memory

// One step's part of A and B, both by k. So A is transposed, and padded to spread its writes over the banks.
typedef struct {
  struct {
    float4 at[4][TILE_ROWS / 4];
    float4 padding[DIVIDE_UP(32, DEPTH)];
  } a[DEPTH / 4];
  float4 b[DEPTH][ROW_QUADS];
} Tiles;

// Each work-item copies the same quad of several rows of A, and several quads of one row of B.
#define A_STRIDE (GROUP_SIZE / (DEPTH / 4))
#define B_STRIDE (GROUP_SIZE / DEPTH)
#define A_SHARE DIVIDE_UP(TILE_ROWS, A_STRIDE)
#define B_SHARE DIVIDE_UP(ROW_QUADS, B_STRIDE)

INLINE int a_row(int i) { return item() / (DEPTH / 4) + i * A_STRIDE; }
INLINE int a_quad(void) { return item() % (DEPTH / 4); }
INLINE int b_row(void) { return item() / B_STRIDE; }
INLINE int b_quad(int i) { return item() % B_STRIDE + i * B_STRIDE; }

// The last quad of a share can lie beyond the tile.
INLINE bool has_a(int i) { return (i + 1) * A_STRIDE <= TILE_ROWS || a_row(i) < TILE_ROWS; }
INLINE bool has_b(int i) { return (i + 1) * B_STRIDE <= ROW_QUADS || b_quad(i) < ROW_QUADS; }

typedef struct {
  float a[A_SHARE][4];
  float4 b[B_SHARE];
} Share;

INLINE void fetch(global const float* a, global const float* b, int n, int2 corner, int k, bool checked,
                  Share* share) {
  const int a_k = position(a_quad(), 0, DEPTH / 4);
#pragma unroll
  for (int i = 0; i < A_SHARE; ++i) {
    const int row = corner.y + (has_a(i) ? a_row(i) : 0);
    vstore4(load_quad(a + (row * n + a_k) + k, n, row, k + a_k, DEPTH / 4, checked), 0, share->a[i]);
  }
  const int b_k = position(b_row() / 4, b_row() % 4, DEPTH / 4);  // in the order that A's quads have
  const int column = corner.x + position(b_quad(0), 0, ROW_QUADS);
  b = b + (b_k * n + column) + k * n;
#pragma unroll
  for (int i = 0; i < B_SHARE; ++i) {
    const int offset = position(has_b(i) ? i * B_STRIDE : -b_quad(0), 0, ROW_QUADS);
    share->b[i] = load_quad(b + offset, n, k + b_k, column + offset, ROW_QUADS, checked);
  }
}

INLINE void publish(const Share* share, local Tiles* tiles) {
#pragma unroll
  for (int i = 0; i < A_SHARE; ++i) {
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (has_a(i)) ((local float*)tiles->a[a_quad()].at[k])[a_row(i)] = share->a[i][k];
    }
  }
#pragma unroll
  for (int i = 0; i < B_SHARE; ++i) {
    if (has_b(i)) tiles->b[b_row()][b_quad(i)] = share->b[i];
  }
}

// ---- From local memory to the sums

// What one work-item multiplies at one k.
typedef struct {
  float a[ITEM_ROWS];
  float b[ITEM_COLUMNS];
} Factors;

typedef float Sums[ITEM_ROWS][ITEM_COLUMNS];

// Neighbouring work-items take neighbouring quads, so they meet in no bank of local memory.
INLINE void read_factors(local const Tiles* tiles, int k, Factors* factors) {
  local const float4* a = tiles->a[slice() * (SLICE_DEPTH / 4) + k / 4].at[k % 4];
  local const float4* b = tiles->b[slice() * SLICE_DEPTH + k];
#pragma unroll
  for (int j = 0; j < ITEM_COLUMNS / 4; ++j) vstore4(b[j * GROUP_WIDTH + item_x()], j, factors->b);
#pragma unroll
  for (int i = 0; i < ITEM_ROWS / 4; ++i) vstore4(a[i * GROUP_HEIGHT + item_y()], i, factors->a);
}

// Along one row and back along the next: each multiply-add then shares a factor with the one before it, which
// spares a read of the register file.
INLINE void accumulate(const Factors* factors, Sums sums) {
#pragma unroll
  for (int i = 0; i < ITEM_ROWS; ++i) {
#pragma unroll
    for (int turn = 0; turn < ITEM_COLUMNS; ++turn) {
      const int j = i % 2 ? ITEM_COLUMNS - 1 - turn : turn;
      sums[i][j] += factors->a[i] * factors->b[j];
    }
  }
}

// Adds the products for k from `begin` to `end`. The first step may begin below 0, so it alone is checked.
// One of the two `tiles` is read while the other is written, so a step needs only one barrier.
INLINE void add_products(global const float* a, global const float* b, int n, int2 corner, int begin, int end,
                         local Tiles* tiles, Sums sums) {
  Share share;
  Factors factors[2];
  fetch(a, b, n, corner, begin, true, &share);
  publish(&share, &tiles[0]);
  fetch(a, b, n, corner, min(begin + DEPTH, n - DEPTH), SMALL, &share);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_factors(&tiles[0], 0, &factors[0]);
  int side = 0;
#pragma unroll 1
  for (int start = begin; start < end; start += DEPTH) {
    publish(&share, &tiles[side ^ 1]);
    fetch(a, b, n, corner, min(start + 2 * DEPTH, n - DEPTH), SMALL, &share);
#pragma unroll
    for (int k = 1; k < SLICE_DEPTH; ++k) {
      read_factors(&tiles[side], k, &factors[k % 2]);
      accumulate(&factors[(k - 1) % 2], sums);
    }
    side ^= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    read_factors(&tiles[side], 0, &factors[0]);
    accumulate(&factors[1], sums);
  }
}

// ---- From the sums to C

// Two rows of every work-item's sums, through which the slices add theirs up.
typedef struct {
  float at[2][ITEM_COLUMNS][GROUP_SIZE];
} Exchange;

#define EXCHANGE_QUADS (2 * ITEM_COLUMNS / 4 * SLICE_SIZE)

INLINE void offer_rows(Sums sums, int top, local Exchange* exchange) {
  const uint place = slice() * SLICE_SIZE + item_y() * GROUP_WIDTH + item_x();
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < 2; ++i) {
#pragma unroll
    for (int j = 0; j < ITEM_COLUMNS; ++j) exchange->at[i][j][place] = sums[top + i][j];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Quad j of row i, over the work-items that have this place in their slice.
INLINE float4 add_slices(local const Exchange* exchange, uint i, uint j, uint place) {
  float quad[4] = {0};
#pragma unroll
  for (int slice = 0; slice < SLICES; ++slice) {
#pragma unroll
    for (int k = 0; k < 4; ++k) quad[k] += exchange->at[i][4 * j + k][slice * SLICE_SIZE + place];
  }
  return vload4(0, quad);
}

// The first `whole_tiles` groups take a tile each. The others take one of the `parts` of a tile, and leave
// their sums in `partials`.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void multiply(global const float* restrict a,
                                                                             global const float* restrict b,
                                                                             global float* c,
                                                                             global float4* partials, int n,
                                                                             uint whole_tiles, uint parts) {
  local union {
    Tiles tiles[2];
    Exchange exchange;
  } shared;
  const uint group = get_group_id(0);
  const bool is_whole = group < whole_tiles;
  const uint tile = is_whole ? group : whole_tiles + (group - whole_tiles) / parts;
  const uint part = (group - whole_tiles) % parts;
  const int steps = DIVIDE_UP(n, DEPTH);
  const int begin = n - DEPTH * (is_whole ? steps : steps * (part + 1) / parts);
  const int end = n - DEPTH * (is_whole ? 0 : steps * part / parts);

  Sums sums = {{0}};
  add_products(a, b, n, corner_of(tile, n), begin, end, shared.tiles, sums);

#pragma unroll
  for (int top = 0; top < ITEM_ROWS; top += 2) {
    offer_rows(sums, top, &shared.exchange);
#pragma unroll
    for (uint first = 0; first < EXCHANGE_QUADS; first += GROUP_SIZE) {
      const uint index = first + item();
      if (index >= EXCHANGE_QUADS) continue;
      const uint i = index / (EXCHANGE_QUADS / 2);
      const uint j = index / SLICE_SIZE % (ITEM_COLUMNS / 4);
      const uint place = index % SLICE_SIZE;
      const int row = (top / 4 * GROUP_HEIGHT + place / GROUP_WIDTH) * 4 + top % 4 + i;
      const int quad = j * GROUP_WIDTH + place % GROUP_WIDTH;
      const float4 sum = add_slices(&shared.exchange, i, j, place);
      if (is_whole) {
        store_quad(sum, c, n, tile, row, quad);
      } else {
        partials[(group - whole_tiles) * TILE_QUADS + row * ROW_QUADS + quad] = sum;
      }
    }
  }
}

// One work-item for each quad of each tile that was cut into parts.
kernel void add_parts(global const float4* restrict partials, global float* restrict c, int n,
                      uint whole_tiles, uint parts) {
  const uint quad = get_global_id(0);
  const uint cut_tile = get_global_id(1);
  if (quad >= TILE_QUADS) return;
  float4 sum = 0;
#pragma unroll 4
  for (uint part = 0; part < parts; ++part) sum += partials[(cut_tile * parts + part) * TILE_QUADS + quad];
  store_quad(sum, c, n, whole_tiles + cut_tile, quad / ROW_QUADS, quad % ROW_QUADS);
}

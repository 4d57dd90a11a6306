// matmul/tuned on a GPU, in portable OpenCL C.
//
// A group computes TILE by TILE elements of C, in steps of DEPTH along k. Each work-item keeps ITEM_ROWS by
// ITEM_COLUMNS sums in registers, so a value read from local memory feeds eight or more multiply-adds. No
// load is waited for: the next tiles, and the next factors, are fetched while the present ones are in use.
// With SLICES at 2, two work-items share each set of sums and take half of each step. That keeps twice as
// many in flight when the matrix has few tiles.

#define GROUP_WIDTH (TILE / ITEM_COLUMNS)
#define GROUP_HEIGHT (TILE / ITEM_ROWS)
#define SLICE_SIZE (GROUP_WIDTH * GROUP_HEIGHT)
#define SLICE_DEPTH (DEPTH / SLICES)
#define GROUP_SIZE (SLICES * SLICE_SIZE)
#define TILE_QUADS (DEPTH * TILE / 4)
#define ITEM_QUADS (TILE_QUADS / GROUP_SIZE)

int step_count(int n) { return (n + DEPTH - 1) / DEPTH; }

// Packs four lines at one k. A line is a row of A or a column of B.
void pack_quad(global const float* matrix, int n, size_t line_stride, size_t k_stride, global float4* tiles) {
  const uint line = 4 * get_global_id(0);
  const int k = get_global_id(1);
  const size_t padded_n = step_count(n) * DEPTH;
  if (k >= padded_n) return;

  float quad[4];
  for (int i = 0; i < 4; ++i) {
    quad[i] = line + i < n && k < n ? matrix[(line + i) * line_stride + k * k_stride] : 0;
  }
  tiles[((line / TILE * padded_n + k) * TILE + line % TILE) / 4] = vload4(0, quad);
}

// Rewrites both matrices as the tiles that `multiply` reads, one after another, with zeros past the edges.
// For a few percent of the time, its loop gets aligned loads and no bounds checks, whatever n is.
kernel void pack(global const float* restrict a, global const float* restrict b,
                 global float4* restrict a_tiles, global float4* restrict b_tiles, int n) {
  pack_quad(a, n, n, 1, a_tiles);
  pack_quad(b, n, 1, n, b_tiles);
}

typedef struct {
  float4 a[TILE_QUADS];
  float4 b[TILE_QUADS];
} Tiles;

// One work-item's share of the tiles, on its way from global to local memory.
typedef struct {
  float4 a[ITEM_QUADS];
  float4 b[ITEM_QUADS];
} Share;

// What one work-item multiplies at one k.
typedef struct {
  float a[ITEM_ROWS];
  float b[ITEM_COLUMNS];
} Factors;

int slice(void) { return SLICES > 1 ? get_local_id(2) : 0; }
int index_in_slice(void) { return get_local_id(1) * GROUP_WIDTH + get_local_id(0); }
int item_index(void) { return slice() * SLICE_SIZE + index_in_slice(); }

void fetch(global const float4* a, global const float4* b, int step, Share* share) {
#pragma unroll
  for (int i = 0; i < ITEM_QUADS; ++i) share->a[i] = a[step * TILE_QUADS + i * GROUP_SIZE];
#pragma unroll
  for (int i = 0; i < ITEM_QUADS; ++i) share->b[i] = b[step * TILE_QUADS + i * GROUP_SIZE];
}

void publish(const Share* share, local Tiles* tiles) {
#pragma unroll
  for (int i = 0; i < ITEM_QUADS; ++i) tiles->a[i * GROUP_SIZE + item_index()] = share->a[i];
#pragma unroll
  for (int i = 0; i < ITEM_QUADS; ++i) tiles->b[i * GROUP_SIZE + item_index()] = share->b[i];
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Neighbouring work-items take neighbouring quads, so they meet in no bank of local memory.
void read_factors(local const Tiles* tiles, int k, Factors* factors) {
  const int start = (slice() * SLICE_DEPTH + k) * TILE / 4;
#pragma unroll
  for (int i = 0; i < ITEM_ROWS / 4; ++i) {
    vstore4(tiles->a[start + i * GROUP_HEIGHT + get_local_id(1)], i, factors->a);
  }
#pragma unroll
  for (int j = 0; j < ITEM_COLUMNS / 4; ++j) {
    vstore4(tiles->b[start + j * GROUP_WIDTH + get_local_id(0)], j, factors->b);
  }
}

// Down one column and up the next: each multiply-add then shares a factor with the one before it, which
// spares a read of the register file.
void accumulate(const Factors* factors, float sums[ITEM_ROWS][ITEM_COLUMNS]) {
#pragma unroll
  for (int j = 0; j < ITEM_COLUMNS; ++j) {
#pragma unroll
    for (int turn = 0; turn < ITEM_ROWS; ++turn) {
      const int i = j % 2 ? ITEM_ROWS - 1 - turn : turn;
      sums[i][j] += factors->a[i] * factors->b[j];
    }
  }
}

// Adds the second slice's sums to the first one's, through TILE * TILE floats of local memory.
void join_slices(float sums[ITEM_ROWS][ITEM_COLUMNS], local float* exchange) {
  exchange += index_in_slice();
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice() == 1) {
#pragma unroll
    for (int i = 0; i < ITEM_ROWS * ITEM_COLUMNS; ++i)
      exchange[i * SLICE_SIZE] = sums[i / ITEM_COLUMNS][i % ITEM_COLUMNS];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice() == 0) {
#pragma unroll
    for (int i = 0; i < ITEM_ROWS * ITEM_COLUMNS; ++i)
      sums[i / ITEM_COLUMNS][i % ITEM_COLUMNS] += exchange[i * SLICE_SIZE];
  }
}

// One float at a time. Vector stores would tie the sums to adjacent registers, and slow the main loop.
void write_sums(float sums[ITEM_ROWS][ITEM_COLUMNS], global float* c, int n) {
#pragma unroll
  for (int i = 0; i < ITEM_ROWS; ++i) {
    const int row = get_group_id(1) * TILE + (i / 4 * GROUP_HEIGHT + get_local_id(1)) * 4 + i % 4;
#pragma unroll
    for (int j = 0; j < ITEM_COLUMNS; ++j) {
      const int column = get_group_id(0) * TILE + (j / 4 * GROUP_WIDTH + get_local_id(0)) * 4 + j % 4;
      if (row < n && column < n) c[(size_t)row * n + column] = sums[i][j];
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_WIDTH, GROUP_HEIGHT, SLICES))) void multiply(
    global const float4* restrict a_tiles, global const float4* restrict b_tiles, global float* restrict c,
    int n) {
  local Tiles tiles[2];  // one is read while the other is written, so a step needs only one barrier
  const int steps = step_count(n);
  global const float4* a = a_tiles + get_group_id(1) * steps * TILE_QUADS + item_index();
  global const float4* b = b_tiles + get_group_id(0) * steps * TILE_QUADS + item_index();
  float sums[ITEM_ROWS][ITEM_COLUMNS] = {{0}};
  Share share;
  Factors factors[2];

  fetch(a, b, 0, &share);
  publish(&share, &tiles[0]);
  read_factors(&tiles[0], 0, &factors[0]);
  for (int step = 0; step < steps; ++step) {
    fetch(a, b, min(step + 1, steps - 1), &share);
#pragma unroll
    for (int k = 1; k < SLICE_DEPTH; ++k) {
      read_factors(&tiles[step % 2], k, &factors[k % 2]);
      accumulate(&factors[(k - 1) % 2], sums);
    }
    publish(&share, &tiles[(step + 1) % 2]);
    read_factors(&tiles[(step + 1) % 2], 0, &factors[0]);
    accumulate(&factors[1], sums);
  }
  if (SLICES > 1) join_slices(sums, (local float*)tiles);
  if (slice() == 0) write_sums(sums, c, n);
}

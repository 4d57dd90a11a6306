// For matmul_gpu.cl: how the matrices are cut into tiles, and tiles into quads of four floats, at any n.
//
// The main loop has no bounds checks. The last tile of a row or column moves back until it ends with the
// matrix, and writes only what its neighbour does not. Only a matrix below one tile (SMALL) needs them.

#define INLINE static inline __attribute__((always_inline))
#define DIVIDE_UP(size, part) (((size) + (part)-1) / (part))

#define TILE_ROWS (GROUP_HEIGHT * ITEM_ROWS)
#define TILE_COLUMNS (GROUP_WIDTH * ITEM_COLUMNS)
#define ROW_QUADS (TILE_COLUMNS / 4)
#define TILE_QUADS (TILE_ROWS * ROW_QUADS)

// Where float i of a quad lies, in a row of `quads` of them. When n is a multiple of 4 (ALIGNED), a quad is
// one 16-byte access. Otherwise it takes four, and its floats are spread out so that neighbouring work-items
// still touch neighbouring addresses in each.
INLINE int position(int quad, int i, int quads) { return ALIGNED ? 4 * quad + i : quad + i * quads; }

// The first column and row that a tile must write.
INLINE int2 first_owned(uint tile, int n) {
  const uint across = DIVIDE_UP(n, TILE_COLUMNS);
  return (int2)(tile % across * TILE_COLUMNS, tile / across * TILE_ROWS);
}

// The first that it computes.
INLINE int2 corner_of(uint tile, int n) {
  return max(min(first_owned(tile, n), n - (int2)(TILE_COLUMNS, TILE_ROWS)), (int2)0);
}

// Reads the quad at `from`, which lies at this row and column. If `checked`, floats outside are zeros.
INLINE float4 load_quad(global const float* from, int n, int row, int column, int quads, bool checked) {
  if (ALIGNED) return !checked || ((uint)row < n && (uint)column < n) ? *(global const float4*)from : 0.0f;
  float quad[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    quad[i] = !checked || ((uint)row < n && (uint)(column + i * quads) < n) ? from[i * quads] : 0.0f;
  }
  return vload4(0, quad);
}

// Writes a quad of a tile to C, as far as the tile owns it.
INLINE void store_quad(float4 sums, global float* c, int n, uint tile, int row, int quad) {
  const int2 first = first_owned(tile, n);
  const int2 at = corner_of(tile, n) + (int2)(position(quad, 0, ROW_QUADS), row);
  if (at.y < first.y || at.y >= n) return;
  c += at.y * n + at.x;
  if (ALIGNED) {
    if (at.x >= first.x && at.x < n) *(global float4*)c = sums;
    return;
  }
  float floats[4];
  vstore4(sums, 0, floats);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (at.x + i * ROW_QUADS >= first.x && at.x + i * ROW_QUADS < n) c[i * ROW_QUADS] = floats[i];
  }
}

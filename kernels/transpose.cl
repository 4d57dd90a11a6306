// Transposes an n x n matrix.
#include "grid_lines.cl"

// ---- naive: neighbouring work-items read along a row, and so write down a column.

kernel void naive(global const float* in, global float* out, int n) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (is_inside(n, y, x)) out[offset_of(n, x, y)] = in[offset_of(n, y, x)];
}

// ---- tiled: a group turns a tile in local memory, so that it both reads and writes along rows. One more
// column puts the cells of a tile's column in different banks.

kernel void tiled(global const float* in, global float* out, int n) {
  local float tile[TILE][TILE + 1];
  const int left = get_group_id(0) * TILE;
  const int top = get_group_id(1) * TILE;
  const int across = get_local_id(0);
  for (int down = get_local_id(1); down < TILE; down += get_local_size(1)) {
    tile[down][across] = load_cell(in, n, top + down, left + across);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int down = get_local_id(1); down < TILE; down += get_local_size(1)) {
    store_cell(tile[across][down], out, n, left + down, top + across);
  }
}

// Both tuned kernels write whole units of memory, since part of one must first be read. Unless n is a
// multiple of the unit, each row of the output starts somewhere else in one. So a tile takes OVERLAP more
// rows of the input, one unit's worth, and each row of the output picks its aligned run from among them.

// ---- tuned, on a GPU: larger tiles, all of a work-item's loads in flight at once, and consecutive groups
// side by side in the output. The unit is a 32-byte sector.

#define LOADS ((WIDE_TILE + OVERLAP + GROUP_ROWS - 1) / GROUP_ROWS)

kernel void turn_tiles(global const float* restrict in, global float* restrict out, int n) {
  local float tile[LOADS * GROUP_ROWS][WIDE_TILE + 1];
  const int top = (int)get_group_id(0) * WIDE_TILE - OVERLAP;
  const int left = get_group_id(1) * WIDE_TILE;
  const int across = get_local_id(0);
  const int down = get_local_id(1);
  float cells[LOADS];
#pragma unroll
  for (int k = 0; k < LOADS; ++k) cells[k] = load_cell(in, n, top + down + k * GROUP_ROWS, left + across);
#pragma unroll
  for (int k = 0; k < LOADS; ++k) tile[down + k * GROUP_ROWS][across] = cells[k];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int k = 0; k < WIDE_TILE / GROUP_ROWS; ++k) {
    const int column = down + k * GROUP_ROWS;
    const int row = OVERLAP == 0 ? across : across + OVERLAP - ((uint)(left + column) * n & (OVERLAP - 1));
    store_cell(tile[row][column], out, n, left + column, top + row);
  }
}

#if ON_CPU

// ---- tuned, on a CPU: blocks of 16 x 16 turn in vector registers. The unit is a cache line. A work-item
// goes down a strip of columns, STAGE_ROWS rows at a time.

// Four rounds of dealing the cells out to even and odd positions make a transpose.
INLINE void turn_block(float16 lines[LINE]) {
#pragma unroll
  for (int round = 0; round < 4; ++round) {
    float16 dealt[LINE];
#pragma unroll
    for (int k = 0; k < LINE / 2; ++k) {
      dealt[k] = (float16)(lines[2 * k].even, lines[2 * k + 1].even);
      dealt[k + LINE / 2] = (float16)(lines[2 * k].odd, lines[2 * k + 1].odd);
    }
#pragma unroll
    for (int k = 0; k < LINE; ++k) lines[k] = dealt[k];
  }
}

#define STAGE_LINES (STAGE_ROWS / LINE)

// The hardware cannot follow so many rows. So for each line that a stage stores, it prefetches one of the
// next stage, going along FETCHED_ROWS rows at a time.
#define FETCHED_ROWS 4

typedef struct {
  global const float* rows;
  int column;
} Cursor;

INLINE void fetch_ahead(Cursor* ahead, int n, int width) {
#pragma unroll
  for (int row = 0; row < FETCHED_ROWS; ++row)
    prefetch_far_line(ahead->rows + offset_of(n, row, ahead->column));
  ahead->column += LINE;
  if (ahead->column >= width) *ahead = (Cursor){ahead->rows + offset_of(n, FETCHED_ROWS, 0), 0};
}

__attribute__((noinline)) float16 load_border(global const float* in, int n, int y, int x) {
  return load_cells(in, n, y, x, false);
}

// Turns LINE columns of a stage into as many runs for the output.
INLINE void read_runs(float16 runs[LINE][STAGE_LINES], global const float* in, int n, int y, int x) {
#pragma unroll 1
  for (int block = 0; block < STAGE_LINES; ++block) {
    const int top = y + block * LINE;
    float16 lines[LINE];
    if (top >= 0 && top + LINE <= n && x + LINE <= n) {
#pragma unroll
      for (int k = 0; k < LINE; ++k) lines[k] = load_cells(in, n, top + k, x, true);
    } else {
#pragma unroll
      for (int k = 0; k < LINE; ++k) lines[k] = load_border(in, n, top + k, x);
    }
    turn_block(lines);
#pragma unroll
    for (int k = 0; k < LINE; ++k) runs[k][block] = lines[k];
  }
}

typedef union {
  float16 all;
  float each[LINE];
} Cells;

// A cache line of the output may start `early` cells before the line of a run. Those cells were kept from the
// line before.
INLINE void write_line(float16 line, float16* kept, int early, global float* out, int n, int y, int x,
                       bool interior) {
  if (early > 0) {
    const Cells before = {*kept};
    const Cells now = {line};
    *kept = line;
    // With a constant `early` this becomes one instruction, which shuffle2() does not on every driver.
    Cells joined;
#pragma unroll
    for (int i = 0; i < LINE; ++i)
      joined.each[i] = i < early ? before.each[LINE - early + i] : now.each[i - early];
    line = joined.all;
  }
  store_cells(line, out, n, x, y - early, interior);
}

kernel void turn_lines(global const float* restrict in, global float* restrict out, int n, int strip) {
  float16 kept[WIDEST_STRIP];  // the last line of each column
  const int stages = (n + OVERLAP + STAGE_ROWS - 1) / STAGE_ROWS;
  const int top = share_begin(stages) * STAGE_ROWS;
  const int bottom = share_end(stages) * STAGE_ROWS;
  const int left = get_global_id(1) * strip;
  const int width = min(strip, n - left);
  for (int y = SKEW == 0 ? top : top - STAGE_ROWS; y < bottom; y += STAGE_ROWS) {
    Cursor ahead = {in + offset_of(n, y + STAGE_ROWS, left), 0};
    for (int x = left; x < left + width; x += LINE) {
      float16 runs[LINE][STAGE_LINES];
      read_runs(runs, in, n, y, x);
      if (y < top) {  // another work-item writes this stage
        for (int k = 0; k < LINE; ++k) kept[x - left + k] = runs[k][STAGE_LINES - 1];
      } else if (y >= OVERLAP && y + STAGE_ROWS <= n && x + LINE <= n) {
#pragma unroll
        for (int i = 0; i < LINE * STAGE_LINES; ++i) {
          const int k = i / STAGE_LINES;
          const int block = i % STAGE_LINES;
          write_line(runs[k][block], &kept[x - left + k], k * SKEW % LINE, out, n, y + block * LINE, x + k,
                     true);
          if (i % FETCHED_ROWS == 0) fetch_ahead(&ahead, n, width);
        }
      } else {
#pragma unroll 1
        for (int i = 0; i < min(LINE, n - x) * STAGE_LINES; ++i) {
          const int k = i / STAGE_LINES;
          const int block = i % STAGE_LINES;
          write_line(runs[k][block], &kept[x - left + k], k * SKEW % LINE, out, n, y + block * LINE, x + k,
                     false);
          if (i % FETCHED_ROWS == 0) fetch_ahead(&ahead, n, width);
        }
      }
    }
  }
}

#endif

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

#define STAGE_LINES ((OVERLAP + STAGE_ROWS) / LINE)

// Turns LINE columns of a stage into as many runs for the output.
INLINE void read_runs(float16 runs[LINE][STAGE_LINES], global const float* in, int n, int y, int x) {
  for (int block = 0; block < STAGE_LINES; ++block) {
    const int top = y - OVERLAP + block * LINE;
    float16 lines[LINE];
    if (top >= 0 && top + LINE <= n && x + LINE <= n) {
#pragma unroll
      for (int k = 0; k < LINE; ++k) lines[k] = load_cells(in, n, top + k, x, true);
    } else {
#pragma unroll
      for (int k = 0; k < LINE; ++k) lines[k] = load_cells(in, n, top + k, x, false);
    }
    turn_block(lines);
#pragma unroll
    for (int k = 0; k < LINE; ++k) runs[k][block] = lines[k];
  }
}

kernel void turn_lines(global const float* restrict in, global float* restrict out, int n) {
  const int stages = (n + OVERLAP + STAGE_ROWS - 1) / STAGE_ROWS;
  const int end = share_end(stages) * STAGE_ROWS;
  const int left = get_global_id(1) * STRIP_LINES * LINE;
  const int right = min(left + STRIP_LINES * LINE, n);
  for (int y = share_begin(stages) * STAGE_ROWS; y < end; y += STAGE_ROWS) {
    // The hardware cannot follow so many rows, so each store prefetches a line of the next stage, in row
    // order.
    uint fetched = 0;
    for (int x = left; x < right; x += LINE) {
      float16 runs[LINE][STAGE_LINES];
      read_runs(runs, in, n, y, x);
      for (int k = 0; k < LINE; ++k) {
        const int start = line_start(n, x + k);
#pragma unroll
        for (int cell = 0; cell < STAGE_ROWS; cell += LINE, ++fetched) {
          const float16 line = UNALIGNED(private, (float*)runs[k] + OVERLAP + start + cell);
          store_cells(line, out, n, x + k, y + start + cell, false);
          prefetch_line(
              in + offset_of(n, y + STAGE_ROWS + fetched / STRIP_LINES, left + fetched % STRIP_LINES * LINE));
        }
      }
    }
  }
}

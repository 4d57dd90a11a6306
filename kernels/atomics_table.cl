// What `tuned` does on every device: one look-up in place of the search.
//
// A value times 2^31 is its key. The key's top CELL_BITS pick one of several times more even cells than there
// are bins, and the other bits are its offset in that cell. A table holds one word for each cell:
//
//   | CROWDED | the bin in which the cell begins | CELL_WIDTH - the offset of the edge in the cell, or 0 |
//
// The bin has CELL_BITS bits too, so there must be at least as many cells as bins.
// Adding a value's offset to that word carries into the bin exactly when the value has reached the edge. Only
// the few cells that have several edges, or an edge between two keys, are CROWDED and need a short search.
#include "atomics.cl"

#define KEY_SCALE 0x1p31f
#define CELLS (1u << CELL_BITS)
#define OFFSET_BITS (31 - CELL_BITS)
#define CELL_WIDTH (1u << OFFSET_BITS)
#define CROWDED (1u << 31)

// Where the table is built, and where it is read.
#if LOCAL_TABLE
#define BUILD_SPACE local
#else
#define BUILD_SPACE global
#endif
#ifndef TABLE_SPACE
#define TABLE_SPACE BUILD_SPACE
#endif

// Writes the words of the cells that begin in `bin`. The table has CELLS + 1 words: the last ends any search.
INLINE void tabulate_bin(BUILD_SPACE uint* table, global const float* edges, uint bins, uint bin) {
  const float upper_edge = edges[bin + 1];
  const uint begin = ceil(edges[bin] * CELLS);
  const uint end = ceil(upper_edge * CELLS);
  const uint word = bin << OFFSET_BITS;
  for (uint cell = begin; cell < end; ++cell) table[cell] = word;
  if (bin + 1 == bins) {
    table[CELLS] = word;
  } else if (begin < end && upper_edge * CELLS < end) {
    const float key = upper_edge * KEY_SCALE;
    const bool crowded = edges[bin + 2] * CELLS < end || key != floor(key);
    table[end - 1] = word | (crowded ? CROWDED : CELL_WIDTH - (uint)key % CELL_WIDTH);
  }
}

INLINE uint first_bin(uint word) { return (word & ~CROWDED) >> OFFSET_BITS; }

INLINE uint look_up_cell(size_t cell, uint offset, float value, TABLE_SPACE const uint* table,
                         global const float* edges) {
  const uint word = table[cell];
  if (word & CROWDED) return bisect(value, edges, first_bin(word), first_bin(table[cell + 1]));
  return (word + offset) >> OFFSET_BITS;
}

INLINE uint look_up(float value, TABLE_SPACE const uint* table, global const float* edges) {
  const uint key = (int)(value * KEY_SCALE);
  return look_up_cell(key / CELL_WIDTH, key % CELL_WIDTH, value, table, edges);
}

// A table in global memory is built once, before the counting.
#if !LOCAL_TABLE
kernel void tabulate_and_clear(global uint* table, global const float* edges, global uint* counts,
                               uint bins) {
  const uint bin = get_global_id(0);
  if (bin >= bins) return;
  tabulate_bin(table, edges, bins, bin);
  counts[bin] = 0;
}
#endif

// Each work-item clears an array of LENGTH counters, adds to them one at a time, and writes a checksum. Its
// seed decides the order of its indices, so equal seeds give neighbouring work-items equal indices in the
// very same code. The three kernels differ only in where the array lives.

uint next_state(uint state) { return state * 1664525 + 1013904223; }
uint index_of(uint state) { return (state >> 16) * LENGTH >> 16; }

// A slice of a buffer. Neighbours are a whole array apart, so no two of them share a cache line.
kernel void in_global(global const uint* seeds, global const uint* keys, global uint* checksums, uint items,
                      uint updates, global uint* arrays) {
  const uint item = get_global_id(0);
  if (item >= items) return;
  global uint* array = arrays + (size_t)item * LENGTH;
  for (uint i = 0; i < LENGTH; ++i) array[i] = 0;

  const uint key = keys[item];
  uint state = seeds[item];
  for (uint update = 0; update < updates; ++update) {
    state = next_state(state);
    array[index_of(state)] += state ^ key;
  }

  uint checksum = key;
  for (uint i = 0; i < LENGTH; ++i) checksum = checksum * 31 + array[i];
  checksums[item] = checksum;
}

// Registers cannot be indexed, so a GPU keeps this array in global memory, interleaved with those of the
// neighbours. Equal indices then share a cache line, and unequal ones take a line each.
kernel void in_private(global const uint* seeds, global const uint* keys, global uint* checksums, uint items,
                       uint updates) {
  const uint item = get_global_id(0);
  if (item >= items) return;
  uint array[LENGTH];
  for (uint i = 0; i < LENGTH; ++i) array[i] = 0;

  const uint key = keys[item];
  uint state = seeds[item];
  for (uint update = 0; update < updates; ++update) {
    state = next_state(state);
    array[index_of(state)] += state ^ key;
  }

  uint checksum = key;
  for (uint i = 0; i < LENGTH; ++i) checksum = checksum * 31 + array[i];
  checksums[item] = checksum;
}

// A column of a table in local memory. Each column lies in one bank, so any mix of indices costs the same.
// Work-items share no element, and need no barrier.
kernel void in_local(global const uint* seeds, global const uint* keys, global uint* checksums, uint items,
                     uint updates) {
  local uint table[LENGTH][COLUMNS];
  const uint item = get_global_id(0);
  if (item >= items) return;
  const uint column = get_local_id(0);
  for (uint i = 0; i < LENGTH; ++i) table[i][column] = 0;

  const uint key = keys[item];
  uint state = seeds[item];
  for (uint update = 0; update < updates; ++update) {
    state = next_state(state);
    table[index_of(state)][column] += state ^ key;
  }

  uint checksum = key;
  for (uint i = 0; i < LENGTH; ++i) checksum = checksum * 31 + table[i][column];
  checksums[item] = checksum;
}

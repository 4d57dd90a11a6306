// Each work-item clears an array of LENGTH counters, adds to them one at a time, and writes a checksum. Its
// seed decides the order of its indices, so equal seeds give neighbouring work-items equal indices in the
// very same code. The first three kernels differ only in where the array lives.

// Macros, since they serve vectors too.
#define NEXT_STATE(state) ((state)*1664525u + 1013904223u)
#define INDEX_OF(state) (((state) >> 16) * LENGTH >> 16)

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
    state = NEXT_STATE(state);
    array[INDEX_OF(state)] += state ^ key;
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
    state = NEXT_STATE(state);
    array[INDEX_OF(state)] += state ^ key;
  }

  uint checksum = key;
  for (uint i = 0; i < LENGTH; ++i) checksum = checksum * 31 + array[i];
  checksums[item] = checksum;
}

// A short array stays in registers if every index is a constant. So each update visits all elements, in a
// loop that the compiler unrolls, and adds zero to all but one. That pays for a few dozen elements at most.
kernel void unrolled(global const uint* seeds, global const uint* keys, global uint* checksums, uint items,
                     uint updates) {
  const uint item = get_global_id(0);
  if (item >= items) return;
  uint array[LENGTH] = {0};

  const uint key = keys[item];
  uint state = seeds[item];
  for (uint update = 0; update < updates; ++update) {
    state = NEXT_STATE(state);
#if FITS_REGISTERS
#pragma unroll
#endif
    for (uint i = 0; i < LENGTH; ++i) array[i] += i == INDEX_OF(state) ? state ^ key : 0;
  }

  uint checksum = key;
#if FITS_REGISTERS
#pragma unroll
#endif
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
    state = NEXT_STATE(state);
    table[INDEX_OF(state)][column] += state ^ key;
  }

  uint checksum = key;
  for (uint i = 0; i < LENGTH; ++i) checksum = checksum * 31 + table[i][column];
  checksums[item] = checksum;
}

#if !ON_CPU

// tuned, on a GPU: local memory has room for few long arrays, too few work-items to keep the device busy. So
// the work-items along the group's second dimension share one array, and take its updates in turns. One leap
// takes a state past those of the others. An atomic add in local memory is cheap, and nothing waits for it.
kernel void shared_columns(global const uint* seeds, global const uint* keys, global uint* checksums,
                           uint items, uint updates, uint leap_multiplier, uint leap_increment) {
  local uint table[LENGTH][SHARED_COLUMNS];
  const uint item = min((uint)get_global_id(0), items - 1);  // spare work-items must reach the barriers too
  const uint column = get_local_id(0);
  const uint turn = get_local_id(1);
  const uint turns = get_local_size(1);
  for (uint i = turn; i < LENGTH; i += turns) table[i][column] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint key = keys[item];
  uint state = seeds[item];
  for (uint update = 0; update <= turn; ++update) state = NEXT_STATE(state);
  for (uint done = 0; done < updates; done += 4 * turns) {  // which divides `updates`
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      atomic_add(&table[INDEX_OF(state)][column], state ^ key);
      state = state * leap_multiplier + leap_increment;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (turn > 0 || get_global_id(0) >= items) return;
  uint checksum = key;
  for (uint i = 0; i < LENGTH; ++i) checksum = checksum * 31 + table[i][column];
  checksums[item] = checksum;
}

#else

// tuned, on a CPU: a work-item takes BATCH items, one in each lane of its vectors. Their arrays are the
// columns of one table.
#define VECTORS (BATCH / 16)

typedef union {
  uint16 vectors[VECTORS];
  uint lanes[BATCH];
} Row;

// Where all items have the same index, an update adds to one whole row.
void update_rows(Row* table, uint state, const Row* keys, uint updates) {
  const Row key = *keys;
  for (uint update = 0; update < updates; ++update) {
    state = NEXT_STATE(state);
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) table[INDEX_OF(state)].vectors[v] += state ^ key.vectors[v];
  }
}

// Otherwise the indices and amounts come from vectors, and the additions go one by one. They are a step
// behind, which gives the vectors time to reach memory, from where a lane is cheapest to fetch.
void update_cells(Row* table, const Row* seeds, const Row* keys, uint updates) {
  Row state = *seeds;
  Row offsets[2] = {0};
  Row amounts[2] = {0};
  for (uint update = 0; update <= updates; ++update) {
    const uint now = update % 2;
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) {
      state.vectors[v] = NEXT_STATE(state.vectors[v]);
      offsets[1 - now].vectors[v] = INDEX_OF(state.vectors[v]) * BATCH;
      amounts[1 - now].vectors[v] = state.vectors[v] ^ keys->vectors[v];
    }
#pragma unroll
    for (int lane = 0; lane < BATCH; ++lane) {
      ((uint*)table + lane)[offsets[now].lanes[lane]] += amounts[now].lanes[lane];
    }
  }
}

kernel void in_vectors(global const uint* seeds, global const uint* keys, global uint* checksums, uint items,
                       uint updates) {
  const uint first = get_global_id(0) * BATCH;
  const uint used = min((uint)BATCH, items - first);
  Row seed = {0};
  Row key = {0};
  uint differences = 0;
  for (uint lane = 0; lane < used; ++lane) {
    seed.lanes[lane] = seeds[first + lane];
    key.lanes[lane] = keys[first + lane];
    differences |= seeds[first + lane] ^ seeds[first];
  }

  Row table[LENGTH] = {0};
  if (differences == 0) {
    update_rows(table, seeds[first], &key, updates);
  } else {
    update_cells(table, &seed, &key, updates);
  }

  Row checksum = key;
  for (uint i = 0; i < LENGTH; ++i) {
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) checksum.vectors[v] = checksum.vectors[v] * 31 + table[i].vectors[v];
  }
  for (uint lane = 0; lane < used; ++lane) checksums[first + lane] = checksum.lanes[lane];
}

#endif

// `tuned` on a GPU, with more bins than local memory has words.
//
// Counting in global memory would cost an atomic there for every value, which is slower than reading,
// writing and again reading all of them. So the values are first sorted into BUCKETS of equal width. Then a
// group takes one bucket, whose part of the table and of the counts does fit its local memory.
#define TABLE_SPACE local
#include "atomics_table.cl"

#define BUCKETS (CELLS / BUCKET_CELLS)
#define CHUNK_QUADS (ITEM_QUADS * SORT_GROUP)

// Past the end it gives 1, which lies beyond the last bucket.
INLINE float4 load_last_quads(global const float* values, uint n, uint i) {
  if (i < n / 4) return ((global const float4*)values)[i];
  return (float4)(4 * i < n ? values[4 * i] : 1, 4 * i + 1 < n ? values[4 * i + 1] : 1,
                  4 * i + 2 < n ? values[4 * i + 2] : 1, 1);
}

INLINE uint bucket_of(float value) { return value * BUCKETS; }

// A group sorts one chunk of the values by counting, in local memory, so its loads and stores are all
// contiguous. `runs` gets, for each bucket, the first of the chunk's quads that hold it, and their end.
kernel __attribute__((reqd_work_group_size(SORT_GROUP, 1, 1))) void sort_chunks(
    global const float* restrict values, global float4* restrict sorted, global ushort2* restrict runs,
    uint n) {
  local float4 chunk[CHUNK_QUADS];
  local uint places[BUCKETS + 1];  // first each bucket's size, then where its next value goes
  local uint taken;
  const uint item = get_local_id(0);
  const uint first_quad = get_group_id(0) * CHUNK_QUADS;

  float own[4 * ITEM_QUADS];
  if (first_quad + CHUNK_QUADS <= n / 4) {
    global const float4* quads = (global const float4*)values + first_quad;
#pragma unroll
    for (int i = 0; i < ITEM_QUADS; ++i) vstore4(quads[i * SORT_GROUP + item], i, own);
  } else {
#pragma unroll
    for (int i = 0; i < ITEM_QUADS; ++i) {
      vstore4(load_last_quads(values, n, first_quad + i * SORT_GROUP + item), i, own);
    }
  }
  for (uint bucket = item; bucket <= BUCKETS; bucket += SORT_GROUP) places[bucket] = 0;
  if (item == 0) taken = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int i = 0; i < 4 * ITEM_QUADS; ++i) atomic_inc(&places[bucket_of(own[i])]);
  barrier(CLK_LOCAL_MEM_FENCE);

  // The buckets' order does not matter, so an atomic hands out their room in place of a prefix sum.
  for (uint bucket = item; bucket <= BUCKETS; bucket += SORT_GROUP) {
    const uint size = places[bucket];
    const uint begin = atomic_add(&taken, size);
    places[bucket] = begin;
    if (bucket == BUCKETS) continue;
    runs[get_group_id(0) * BUCKETS + bucket] = (ushort2)(begin / 4, (begin + size + 3) / 4);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int i = 0; i < 4 * ITEM_QUADS; ++i) {
    ((local float*)chunk)[atomic_inc(&places[bucket_of(own[i])])] = own[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int i = 0; i < ITEM_QUADS; ++i)
    sorted[first_quad + i * SORT_GROUP + item] = chunk[i * SORT_GROUP + item];
}

typedef struct {
  uint table[BUCKET_CELLS + 1];
  uint counts[SLOTS];  // from the bucket's first bin on
} Bucket;

// A run's outer quads also hold values of other buckets, which are passed over.
INLINE void add_one(float value, local Bucket* bucket, uint first, global const float* edges,
                    global uint* counts) {
  const uint key = value * KEY_SCALE;
  const uint cell = key / CELL_WIDTH - (uint)get_group_id(0) * BUCKET_CELLS;
  if (cell >= BUCKET_CELLS) return;
  const uint bin = look_up_cell(cell, key % CELL_WIDTH, value, bucket->table, edges);
  if (bin - first < SLOTS) {
    atomic_inc(&bucket->counts[bin - first]);
  } else {
    atomic_inc(&counts[bin]);  // the edges are unusually dense here
  }
}

// A group counts one bucket in its share of the chunks. A `team` of neighbouring work-items reads each run.
kernel void count_buckets(global const float4* restrict sorted, global const ushort2* restrict runs,
                          global const uint* restrict table, global const float* restrict edges,
                          global uint* counts, uint chunks, uint team) {
  local Bucket bucket;
  const uint index = get_group_id(0);
  const uint item = get_local_id(0);
  const uint items = get_local_size(0);
  for (uint cell = item; cell <= BUCKET_CELLS; cell += items) {
    bucket.table[cell] = table[index * BUCKET_CELLS + cell];
  }
  for (uint slot = item; slot < SLOTS; slot += items) bucket.counts[slot] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint first = first_bin(bucket.table[0]);
  const uint stride = items / team * get_num_groups(1);
  uint chunk = items / team * get_group_id(1) + item / team;
  ushort2 next = runs[min(chunk, chunks - 1) * BUCKETS + index];
  for (; chunk < chunks; chunk += stride) {
    const ushort2 run = next;
    next = runs[min(chunk + stride, chunks - 1) * BUCKETS + index];
    for (uint i = run.x + item % team; i < run.y; i += team) {
      const float4 quad = sorted[chunk * CHUNK_QUADS + i];
      add_one(quad.x, &bucket, first, edges, counts);
      add_one(quad.y, &bucket, first, edges, counts);
      add_one(quad.z, &bucket, first, edges, counts);
      add_one(quad.w, &bucket, first, edges, counts);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint slot = item; slot < SLOTS; slot += items) {
    if (bucket.counts[slot] > 0) atomic_add(&counts[first + slot], bucket.counts[slot]);
  }
}

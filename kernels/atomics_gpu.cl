// `tuned` on a GPU: the counts, and the table where it fits (LOCAL_TABLE), are in local memory.
#include "atomics_table.cl"

#define AHEAD 2  // loads in flight while earlier values are counted

// A group counts in SLOTS words of local memory. With more bins than that (SHARED_SLOTS), the first
// bin to ask for a slot owns it, and the others go to global memory. Popular bins, whose global atomics would
// queue up, are the likeliest to ask first.
#define NO_OWNER UINT_MAX

typedef struct {
  uint counts[SLOTS];
  uint owners[SHARED_SLOTS ? SLOTS : 1];
} Slots;

INLINE void add_one(uint bin, local Slots* slots, global uint* counts) {
#if SHARED_SLOTS
  const uint owner = atomic_cmpxchg(&slots->owners[bin % SLOTS], NO_OWNER, bin);
  if (owner == bin || owner == NO_OWNER) {
    atomic_inc(&slots->counts[bin % SLOTS]);
  } else {
    atomic_inc(&counts[bin]);
  }
#else
  atomic_inc(&slots->counts[bin]);
#endif
}

INLINE float4 load_quad(global const float* values, uint n, uint i) {
  return i < n / 4 ? ((global const float4*)values)[i] : 0.0f;
}

// A few groups stay resident and stride through the values, so that each sets up and hands in only once.
kernel void count_in_groups(global const float* restrict values, global const float* restrict edges,
                            global uint* counts, uint n, uint bins, TABLE_SPACE uint* restrict table) {
  local Slots slots;
  for (uint slot = get_local_id(0); slot < SLOTS; slot += get_local_size(0)) {
    slots.counts[slot] = 0;
    if (SHARED_SLOTS) slots.owners[slot] = NO_OWNER;
  }
#if LOCAL_TABLE
  for (uint bin = get_local_id(0); bin < bins; bin += get_local_size(0))
    tabulate_bin(table, edges, bins, bin);
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint item = get_global_id(0);
  const uint items = get_global_size(0);
  float4 ahead[AHEAD];
#pragma unroll
  for (int k = 0; k < AHEAD; ++k) ahead[k] = load_quad(values, n, item + k * items);
  for (uint i = item; i < n / 4; i += AHEAD * items) {
#pragma unroll
    for (int k = 0; k < AHEAD; ++k) {
      if (i + k * items >= n / 4) continue;
      const float4 quad = ahead[k];
      ahead[k] = load_quad(values, n, i + (k + AHEAD) * items);
      add_one(look_up(quad.x, table, edges), &slots, counts);
      add_one(look_up(quad.y, table, edges), &slots, counts);
      add_one(look_up(quad.z, table, edges), &slots, counts);
      add_one(look_up(quad.w, table, edges), &slots, counts);
    }
  }
  if (item < n % 4) add_one(look_up(values[n - 1 - item], table, edges), &slots, counts);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint slot = get_local_id(0); slot < SLOTS; slot += get_local_size(0)) {
    if (slots.counts[slot] > 0)
      atomic_add(&counts[SHARED_SLOTS ? slots.owners[slot] : slot], slots.counts[slot]);
  }
}

// `tuned` on a GPU: the counts, and the table where it fits (LOCAL_TABLE), are in local memory.
// Bins that outgrow it are for atomics_buckets.cl.
#include "atomics_table.cl"

#define AHEAD 2  // loads in flight while earlier values are counted

INLINE float4 load_quad(global const float* values, uint n, uint i) {
  return i < n / 4 ? ((global const float4*)values)[i] : 0.0f;
}

// A few groups stay resident and stride through the values, so that each sets up and hands in only once.
kernel void count_in_groups(global const float* restrict values, global const float* restrict edges,
                            global uint* counts, uint n, uint bins, TABLE_SPACE uint* restrict table) {
  local uint group_counts[SLOTS];
  for (uint bin = get_local_id(0); bin < SLOTS; bin += get_local_size(0)) group_counts[bin] = 0;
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
      atomic_inc(&group_counts[look_up(quad.x, table, edges)]);
      atomic_inc(&group_counts[look_up(quad.y, table, edges)]);
      atomic_inc(&group_counts[look_up(quad.z, table, edges)]);
      atomic_inc(&group_counts[look_up(quad.w, table, edges)]);
    }
  }
  if (item < n % 4) atomic_inc(&group_counts[look_up(values[n - 1 - item], table, edges)]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = get_local_id(0); bin < SLOTS; bin += get_local_size(0)) {
    if (group_counts[bin] > 0) atomic_add(&counts[bin], group_counts[bin]);
  }
}

// A histogram with uneven bins. Values lie in [0, 1), and bin b holds those from edges[b] to below the next.
// The `tuned` variant is in atomics_table.cl, with atomics_cpu.cl, atomics_gpu.cl or atomics_buckets.cl.
#include "cache_line.cl"

kernel void clear(global uint* counts, uint bins) {
  if (get_global_id(0) < bins) counts[get_global_id(0)] = 0;
}

// ---- linear_search: walks the edges from the start, past half of them on average.

kernel void linear_search(global const float* values, global const float* edges, global uint* counts, uint n,
                          uint bins) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  uint bin = 0;
  while (bin + 1 < bins && values[i] >= edges[bin + 1]) ++bin;
  atomic_inc(&counts[bin]);
}

// ---- binary_search: the same atomic after log2(bins) steps. Whatever this gains was the search's fault.

// The bin of a value that is known to lie in one of the bins from `low` to `high`.
INLINE uint bisect(float value, global const float* edges, uint low, uint high) {
  while (low < high) {
    const uint middle = (low + high + 1) / 2;
    if (value >= edges[middle]) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

kernel void binary_search(global const float* values, global const float* edges, global uint* counts, uint n,
                          uint bins) {
  const uint i = get_global_id(0);
  if (i < n) atomic_inc(&counts[bisect(values[i], edges, 0, bins - 1)]);
}

// ---- local_histogram: the same search, but each group counts a block of values in local memory and adds
// its totals once. Whatever this gains was the atomic's fault.

kernel void local_histogram(global const float* values, global const float* edges, global uint* counts,
                            uint n, uint bins, uint block_size, local uint* group_counts) {
  for (uint bin = get_local_id(0); bin < bins; bin += get_local_size(0)) group_counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint begin = get_group_id(0) * block_size;
  const uint end = min(begin + block_size, n);
  for (uint i = begin + get_local_id(0); i < end; i += get_local_size(0)) {
    atomic_inc(&group_counts[bisect(values[i], edges, 0, bins - 1)]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = get_local_id(0); bin < bins; bin += get_local_size(0))
    atomic_add(&counts[bin], group_counts[bin]);
}

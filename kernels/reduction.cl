// Adds up n floats. A kernel writes one sum for each of its groups, and is launched again on those sums
// until one is left. GROUP is a power of two.
#include "cache_line.cl"

// The loop that a CPU program would have. One work-item runs it, and the rest of the device is idle.
kernel void one_item(global const float* in, global float* sums, uint n) {
  float sum = 0;
  for (uint i = 0; i < n; ++i) sum += in[i];
  *sums = sum;
}

// The textbook tree. The work-items that still add lie ever further apart, so every warp stays busy to the
// end with few of its lanes, and their addresses fall in few banks.
kernel void modulo_tree(global const float* in, global float* sums, uint n) {
  local float partial[GROUP];
  const uint item = get_local_id(0);
  partial[item] = get_global_id(0) < n ? in[get_global_id(0)] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint reach = 1; reach < GROUP; reach *= 2) {
    if (item % (2 * reach) == 0) partial[item] += partial[item + reach];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item == 0) sums[get_group_id(0)] = partial[0];
}

// Folds the upper half onto the lower, again and again. Those that add are neighbours, so whole warps rest.
// Returns the sum to the first work-item.
INLINE float sum_group(float value, local float* partial) {
  const uint item = get_local_id(0);
  partial[item] = value;
  for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < reach) partial[item] += partial[item + reach];
  }
  return partial[item];
}

// A tree with neighbouring addresses. It still meets at a barrier several times for each element loaded.
kernel void folded_tree(global const float* in, global float* sums, uint n) {
  local float partial[GROUP];
  const float sum = sum_group(get_global_id(0) < n ? in[get_global_id(0)] : 0, partial);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

// Each work-item first adds PER_ITEM elements in a register, so the tree is a small part of the work.
kernel void many_per_item(global const float* in, global float* sums, uint n) {
  local float partial[GROUP];
  const uint first = get_group_id(0) * GROUP * PER_ITEM + get_local_id(0);
  float sum = 0;
  for (uint k = 0; k < PER_ITEM; ++k) sum += first + k * GROUP < n ? in[first + k * GROUP] : 0;
  sum = sum_group(sum, partial);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

// A slot that holds no group's sum. A sum with these bits is a NaN, and is stored as another.
#define EMPTY 0xffffffffu

// The sum's group has made its exchange already, but OpenCL does not say when others see that.
INLINE float take_sum(volatile global uint* slot) {
  uint bits = EMPTY;
  while (bits == EMPTY) bits = atomic_xchg(slot, EMPTY);
  return as_float(bits);
}

// tuned, on a GPU: several loads of 16 bytes in flight for each work-item, and as few groups as fill the
// device. The last group to finish adds up the sums of all, which saves the second launch. It leaves the
// slots empty and the count at zero, as it found them.
kernel void in_quads(global const float* restrict in, global float* restrict total, uint n,
                     volatile global uint* slots, volatile global uint* finished) {
  local bool is_last;
  local float partial[GROUP];
  float4 sum = 0;
  for (uint first = get_group_id(0) * GROUP * QUADS_IN_FLIGHT + get_local_id(0); first < n / 4;
       first += get_global_size(0) * QUADS_IN_FLIGHT) {
#pragma unroll
    for (uint k = 0; k < QUADS_IN_FLIGHT; ++k) {
      sum += first + k * GROUP < n / 4 ? ((global const float4*)in)[first + k * GROUP] : 0;
    }
  }
  for (uint i = n / 4 * 4 + get_global_id(0); i < n; i += get_global_size(0)) sum.x += in[i];
  const float own = sum_group(sum.x + sum.y + sum.z + sum.w, partial);
  if (get_local_id(0) == 0) {
    atomic_xchg(&slots[get_group_id(0)], min(as_uint(own), EMPTY - 1));
    is_last = atomic_inc(finished) == get_num_groups(0) - 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  float all = 0;
  for (uint i = get_local_id(0); is_last && i < get_num_groups(0); i += GROUP) all += take_sum(&slots[i]);
  all = sum_group(all, partial);
  if (get_local_id(0) > 0 || !is_last) return;
  *total = all;
  atomic_xchg(finished, 0);
}

// tuned, on a CPU: a few work-items, each a group of its own, and no barrier. Each walks several parts of the
// array side by side, so that no addition waits for the one before, and the prefetcher has more streams.
#define PARTS 4

kernel void in_lines(global const float* restrict in, global float* restrict sums, uint n) {
  const size_t part_lines = n / (PARTS * LINE);
  const size_t end = share_end(part_lines);
  float16 lines[PARTS] = {0};
  for (size_t line = share_begin(part_lines); line < end; ++line) {
#pragma unroll
    for (int part = 0; part < PARTS; ++part)
      lines[part] += ((global const float16*)in)[part * part_lines + line];
  }
#pragma unroll
  for (int part = 1; part < PARTS; ++part) lines[0] += lines[part];
  const float4 quad = lines[0].lo.lo + lines[0].lo.hi + lines[0].hi.lo + lines[0].hi.hi;
  float sum = quad.x + quad.y + quad.z + quad.w;
  if (get_global_id(0) == 0) {
    for (uint i = part_lines * PARTS * LINE; i < n; ++i) sum += in[i];
  }
  sums[get_global_id(0)] = sum;
}

// Adds values[i] to totals[i % slots], for every i below n.
#include "cache_line.cl"

// OpenCL has no atomic add for floats, so this swaps in a new sum if the old one still stands. Of all the
// work-items that read the same sum one succeeds, and the others try again.
kernel void global_float(global const float* values, volatile global uint* totals, uint n, uint slots) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  volatile global uint* total = &totals[i % slots];
  const float value = values[i];
  uint seen = 0;  // a guess, since a plain read would race; a swap that fails returns the truth
  uint expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(total, expected, as_uint(as_float(expected) + value));
  } while (seen != expected);
}

// An integer add never has to be repeated, but those to one slot still take turns.
kernel void global_int(global const float* values, volatile global uint* totals, uint n, uint slots) {
  const uint i = get_global_id(0);
  if (i < n) atomic_add(&totals[i % slots], (uint)values[i]);
}

// Sees the values as a table with a column for each slot. A group sums a band of rows in `columns` columns,
// first in registers and then in local memory, and writes one row of sums. A second launch sums those rows in
// the same way, so no two work-items ever add to the same place. GROUP and `columns` are powers of two.
kernel void sum_bands(global const float* values, global float* sums, uint n, uint slots, uint columns,
                      uint band_rows) {
  local float partial[GROUP];
  const uint item = get_local_id(0);
  const uint slot = get_group_id(0) * columns + item % columns;
  const uint band = get_group_id(1);

  float sum = 0;
  if (slot < slots) {
    const uint end = min(n, (band + 1) * band_rows * slots);
    const uint stride = GROUP / columns * slots;
    for (uint i = (band * band_rows + item / columns) * slots + slot; i < end; i += stride) sum += values[i];
  }
  partial[item] = sum;

  for (uint reach = GROUP / 2; reach >= columns; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < reach) partial[item] += partial[item + reach];
  }
  if (item < columns && slot < slots) sums[band * slots + slot] = partial[item];
}

// Both tuned kernels sum first, and then add their few sums to the totals, which saves the second launch.

// An atomic add for floats that does not start again. It takes the total out and puts it back with the value
// added. If that displaces what another work-item has put there meanwhile, it goes on to add that.
INLINE void add_float(volatile global float* total, float value) {
  while (value != 0) value = atomic_xchg(total, atomic_xchg(total, 0.0f) + value);
}

// tuned, on a GPU: as sum_bands, but with 16 bytes in each load and as few groups as fill the device. A row
// of the table is `width` quads, which hold a whole number of rounds through the slots. A group ends with
// `kept` sums, a power of two.
kernel void sum_quads(global const float* values, global float* totals, uint n, uint slots, uint width,
                      uint columns, uint kept) {
  local float partial[4 * WIDE_GROUP];
  const uint item = get_local_id(0);
  const uint left = get_group_id(0) * columns;
  const uint rows = WIDE_GROUP / columns;

  float4 sum = 0;
  if (left + item % columns < width) {
    const uint first = (get_group_id(1) * rows + item / columns) * width + left + item % columns;
    const uint stride = get_num_groups(1) * rows * width;
#pragma unroll 4
    for (uint i = first; i < n / 4; i += stride) sum += ((global const float4*)values)[i];
  }
  vstore4(sum, item, partial);

  for (uint reach = 2 * WIDE_GROUP; reach >= kept; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < reach; i += WIDE_GROUP) partial[i] += partial[i + reach];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = item; i < kept; i += WIDE_GROUP) add_float(&totals[(4 * left + i) % slots], partial[i]);

  if (get_global_id(0) > 0 || get_global_id(1) > 0) return;
  for (uint i = n / 4 * 4; i < n; ++i) add_float(&totals[i % slots], values[i]);
}

// tuned, on a CPU: a work-item adds up a band of rows in a strip of columns, a cache line at a time. A row is
// `width` values. Few slots are repeated along it, until it is long enough for vectors.
kernel void sum_lines(global const float* restrict values, global float* restrict totals, uint n, uint slots,
                      uint width, uint strip) {
  const uint left = get_global_id(1) * strip;
  const uint columns = min(strip, width - left);
  float sums[WIDEST_STRIP] __attribute__((aligned(64)));
  for (uint i = 0; i < columns; ++i) sums[i] = 0;

  const uint rows = (n + width - 1) / width;
  const uint end = min(n, share_end(rows) * width);
  for (uint first = share_begin(rows) * width + left; first < end; first += width) {
    global const float* row = values + first;
    const size_t length = min(columns, n - first);
    size_t i = 0;
#pragma unroll 4
    for (; i + LINE <= length; i += LINE) *(float16*)(sums + i) += UNALIGNED(global const, row + i);
    for (; i < length; ++i) sums[i] += row[i];
  }

  for (uint i = columns; i-- > slots;) sums[i - slots] += sums[i];
  if (get_global_size(0) == 1) {  // then no other work-item has these slots
    for (size_t i = 0; i < min(columns, slots); ++i) totals[left + i] += sums[i];
  } else {
    for (size_t i = 0; i < min(columns, slots); ++i) add_float(&totals[left + i], sums[i]);
  }
}

// Adds values[i] to totals[i % slots], for every i below n.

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

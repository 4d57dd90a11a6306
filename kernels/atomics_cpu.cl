// `tuned` on a CPU: no atomics at all.
#include "atomics_table.cl"

#define BATCH 256

// Even an uncontended atomic is slow, so each work-item counts its share in a histogram of its own.
// Neighbouring values use different COPIES of a counter, so that a run in one bin does not wait on itself.
kernel void count_alone(global const float* restrict values, global const float* restrict edges,
                        global uint* restrict histograms, uint n, uint bins,
                        global const uint* restrict table, uint pitch) {
  global uint* own = histograms + get_global_id(0) * pitch;
  for (uint i = 0; i < bins * COPIES; ++i) own[i] = 0;
  const uint end = share_end(n);
  size_t i = share_begin(n);
  for (; i + BATCH <= end; i += BATCH) {
    // The arithmetic goes in vectors, which leaves the scalar loop little but the look-up and the count.
    union {
      uint16 lines[BATCH / LINE];
      uint each[BATCH];
    } cells, offsets;
    for (int line = 0; line < BATCH / LINE; ++line) {
      global const float* from = values + i + line * LINE;
      prefetch_line(from + PREFETCH_DISTANCE);
      const uint16 keys = as_uint16(convert_int16(UNALIGNED(global const, from) * KEY_SCALE));
      cells.lines[line] = keys / CELL_WIDTH;
      offsets.lines[line] = keys % CELL_WIDTH;
    }
#pragma unroll 8
    for (int k = 0; k < BATCH; ++k) {
      const size_t bin = look_up_cell(cells.each[k], offsets.each[k], values[i + k], table, edges);
      ++own[bin * COPIES + k % COPIES];
    }
  }
  for (; i < end; ++i) ++own[look_up(values[i], table, edges) * COPIES];
}

kernel void merge(global const uint* histograms, global uint* counts, uint bins, uint pitch, uint count) {
  const size_t bin = get_global_id(0);
  if (bin >= bins) return;
  uint sum = 0;
  for (size_t histogram = 0; histogram < count; ++histogram) {
    for (int copy = 0; copy < COPIES; ++copy) sum += histograms[histogram * pitch + bin * COPIES + copy];
  }
  counts[bin] = sum;
}

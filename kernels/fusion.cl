// Takes each of n floats through four small steps. They are macros so that they serve vectors too.
#include "cache_line.cl"

#define SCALE(x) (FACTOR * (x))
#define SHIFT(x) ((x) + OFFSET)
#define RECTIFY(x) ((x) > 0.0f ? (x) : 0.0f)
#define SQUARE(x) ((x) * (x))
#define ALL_STEPS(x) SQUARE(RECTIFY(SHIFT(SCALE(x))))

// ---- separate: a kernel for each step, as a library of array operations has. Each reads and writes all of
// the data for the sake of one instruction.

kernel void scale(global const float* in, global float* out, uint n) {
  const uint i = get_global_id(0);
  if (i < n) out[i] = SCALE(in[i]);
}

kernel void shift(global float* values, uint n) {
  const uint i = get_global_id(0);
  if (i < n) values[i] = SHIFT(values[i]);
}

kernel void rectify(global float* values, uint n) {
  const uint i = get_global_id(0);
  if (i < n) values[i] = RECTIFY(values[i]);
}

kernel void square(global float* values, uint n) {
  const uint i = get_global_id(0);
  if (i < n) values[i] = SQUARE(values[i]);
}

// ---- fused: one kernel. Between the steps, a value stays in a register.

kernel void fused(global const float* in, global float* out, uint n) {
  const uint i = get_global_id(0);
  if (i < n) out[i] = ALL_STEPS(in[i]);
}

// tuned, on a GPU: 16 bytes in each access. The first few work-items also take the n % 4 leftovers.
kernel void in_quads(global const float* restrict in, global float* restrict out, uint n) {
  const uint i = get_global_id(0);
  if (i < n / 4) ((global float4*)out)[i] = ALL_STEPS(((global const float4*)in)[i]);
  if (i < n % 4) out[n - 1 - i] = ALL_STEPS(in[n - 1 - i]);
}

// tuned, on a CPU: a few work-items, each with a long run of whole cache lines, and streaming stores.
kernel void in_lines(global const float* restrict in, global float* restrict out, uint n) {
  const size_t end = share_end(n / LINE);
  for (size_t line = share_begin(n / LINE); line < end; ++line) {
    store_line(ALL_STEPS(((global const float16*)in)[line]), out + line * LINE);
  }
  if (get_global_id(0) > 0) return;
  for (uint i = n / LINE * LINE; i < n; ++i) out[i] = ALL_STEPS(in[i]);
}

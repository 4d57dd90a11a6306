// A filter: out[i] is the sum of weights[k] * in[i + k], over all k below `taps`.
#include "cache_line.cl"

// For all that the compiler knows, `out` overlaps `in` or `weights`. So it must store the sum at every step,
// and cannot start the next step's loads before it has.
kernel void global_sum(global const float* in, global const float* weights, global float* out, uint n,
                       uint taps) {
  const size_t i = get_global_id(0);
  if (i >= n) return;
  out[i] = 0;
  for (size_t k = 0; k < taps; ++k) out[i] += weights[k] * in[i + k];
}

// The same code. `restrict` promises that the buffers do not overlap, so the compiler may keep the sum in a
// register.
kernel void with_restrict(global const float* restrict in, global const float* restrict weights,
                          global float* restrict out, uint n, uint taps) {
  const size_t i = get_global_id(0);
  if (i >= n) return;
  out[i] = 0;
  for (size_t k = 0; k < taps; ++k) out[i] += weights[k] * in[i + k];
}

INLINE float filter_one(global const float* in, global const float* weights, uint taps) {
  float sum = 0;
  for (size_t k = 0; k < taps; ++k) sum += weights[k] * in[k];
  return sum;
}

// A sum in a variable needs no promise, and does not depend on the compiler.
kernel void private_sum(global const float* in, global const float* weights, global float* out, uint n,
                        uint taps) {
  const size_t i = get_global_id(0);
  if (i < n) out[i] = filter_one(in + i, weights, taps);
}

// What limits it now is two loads for each multiply-add. So both tuned kernels keep several sums, and slide a
// window of inputs along in registers.

// tuned, on a GPU: four sums. Two 16-byte loads feed sixteen multiply-adds.
kernel void in_quads(global const float* restrict in, global const float* restrict weights,
                     global float* restrict out, uint n, uint taps) {
  const size_t i = get_global_id(0);
  if (i < n / 4) {
    global const float4* quads = (global const float4*)in + i;
    float4 sums = 0;
    float4 now = quads[0];
#pragma unroll 8
    for (uint k = 0; k < taps / 4; ++k) {
      const float4 weight = ((global const float4*)weights)[k];
      const float4 next = quads[k + 1];
      sums += weight.x * now;
      sums += weight.y * (float4)(now.yzw, next.x);
      sums += weight.z * (float4)(now.zw, next.xy);
      sums += weight.w * (float4)(now.w, next.xyz);
      now = next;
    }
    for (uint k = taps / 4 * 4; k < taps; ++k) sums += weights[k] * vload4(i, in + k);
    ((global float4*)out)[i] = sums;
  }
  if (i < n % 4) out[n - 1 - i] = filter_one(in + n - 1 - i, weights, taps);
}

// tuned, on a CPU: LINES vectors of sums. Taps that are a whole vector apart meet the same vectors of inputs,
// so they are taken together, and each needs only one more load.
#define LINES 8
#define BLOCK (LINES * LINE)

INLINE void filter_block(global const float* in, global const float* weights, global float* out, uint taps) {
  float16 sums[LINES] = {0};
  for (size_t first = 0; first < min(taps, (uint)LINE); ++first) {
    float16 window[LINES];  // a ring, in which each step replaces the oldest line
#pragma unroll
    for (int j = 0; j < LINES - 1; ++j) window[j] = UNALIGNED(global const, in + first + j * LINE);
    for (size_t round = first; round < taps; round += BLOCK) {
#pragma unroll
      for (int step = 0; step < LINES; ++step) {
        const size_t k = round + step * LINE;
        if (k >= taps) break;
        window[(step + LINES - 1) % LINES] = UNALIGNED(global const, in + k + (LINES - 1) * LINE);
#pragma unroll
        for (int j = 0; j < LINES; ++j) sums[j] += weights[k] * window[(step + j) % LINES];
      }
    }
  }
#pragma unroll
  for (int j = 0; j < LINES; ++j) store_line(sums[j], out + j * LINE);
}

kernel void in_lines(global const float* restrict in, global const float* restrict weights,
                     global float* restrict out, uint n, uint taps) {
  const size_t end = share_end(n / BLOCK) * BLOCK;
  for (size_t i = share_begin(n / BLOCK) * BLOCK; i < end; i += BLOCK)
    filter_block(in + i, weights, out + i, taps);
  if (get_global_id(0) > 0) return;
  for (size_t i = n / BLOCK * BLOCK; i < n; ++i) out[i] = filter_one(in + i, weights, taps);
}

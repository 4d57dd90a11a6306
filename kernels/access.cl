// Every kernel computes out[i] = 2 in[i] + 1 for each i below n. Only the order differs.
#include "cache_line.cl"

// Neighbouring work-items touch elements `stride` apart. The first n / stride of them take elements 0,
// stride, 2 stride..., the next take 1, stride + 1..., so every cache line is fetched many times over.
kernel void strided(global const float* in, global float* out, uint n, uint stride, uint per_pass) {
  const uint item = get_global_id(0);
  const uint pass = get_global_id(1);
  const ulong i = (ulong)item * stride + pass;
  if (item < per_pass && i < n) out[i] = 2 * in[i] + 1;
}

// Neighbouring work-items touch neighbouring elements, so that a group's accesses merge into whole lines.
kernel void coalesced(global const float* in, global float* out, uint n) {
  const uint i = get_global_id(0);
  if (i < n) out[i] = 2 * in[i] + 1;
}

// tuned, on a GPU: 16 bytes in each access, which keeps four times as much on its way from memory. The first
// few work-items also take the n % 4 leftovers.
kernel void in_quads(global const float* restrict in, global float* restrict out, uint n) {
  const uint i = get_global_id(0);
  if (i < n / 4) ((global float4*)out)[i] = 2 * ((global const float4*)in)[i] + 1;
  if (i < n % 4) out[n - 1 - i] = 2 * in[n - 1 - i] + 1;
}

// tuned, on a CPU: a few work-items, each with a long run of whole cache lines, and streaming stores.
kernel void in_lines(global const float* restrict in, global float* restrict out, uint n) {
  const size_t end = share_end(n / LINE);
  for (size_t line = share_begin(n / LINE); line < end; ++line) {
    store_line(2 * ((global const float16*)in)[line] + 1, out + line * LINE);
  }
  if (get_global_id(0) > 0) return;
  for (uint i = n / LINE * LINE; i < n; ++i) out[i] = 2 * in[i] + 1;
}

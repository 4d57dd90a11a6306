// Both kernels compute out[i] = 2 in[i] + 1 for every i below n. Only the order differs.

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

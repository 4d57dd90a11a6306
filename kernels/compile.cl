// About the least that a program can be, so that its build time is the compiler's own fixed cost.
kernel void halve(global const float* in, global float* out) {
  const size_t i = get_global_id(0);
  out[i] = 0.5f * in[i];
}

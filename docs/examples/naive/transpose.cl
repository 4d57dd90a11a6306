kernel void transpose(global const float* in, global float* out, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  out[x * n + y] = in[y * n + x];
}

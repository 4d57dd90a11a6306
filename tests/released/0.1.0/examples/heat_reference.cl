__kernel void plain_sweep(__global const float* now, __global float* next, int n, int t) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float around = now[y * n + (x + n - 1) % n] + now[y * n + (x + 1) % n] +
                       now[(y + n - 1) % n * n + x] + now[(y + 1) % n * n + x];
  next[y * n + x] = around / 4 + 1.0f / (t + 1);
}

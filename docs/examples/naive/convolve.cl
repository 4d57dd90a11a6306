// The input has a border as wide as the filter.
kernel void convolve(global const float* in, global const float* filter, global float* out, int n,
                     int width) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float sum = 0;
  for (int v = 0; v < width; v++) {
    for (int u = 0; u < width; u++) sum += filter[v * width + u] * in[(y + v) * (n + width) + x + u];
  }
  out[y * n + x] = sum;
}

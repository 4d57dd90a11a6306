kernel void sobel(global const uchar* in, global float* out, int n) {
  int y = get_global_id(0);
  int x = get_global_id(1);
  if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
  int i = y * n + x;
  float across =
      in[i - n + 1] + 2 * in[i + 1] + in[i + n + 1] - in[i - n - 1] - 2 * in[i - 1] - in[i + n - 1];
  float down = in[i + n - 1] + 2 * in[i + n] + in[i + n + 1] - in[i - n - 1] - 2 * in[i - n] - in[i - n + 1];
  out[i] = sqrt(pow(across, 2) + pow(down, 2));
}

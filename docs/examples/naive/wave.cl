// One step of the wave equation, on a grid that wraps around.
kernel void wave(global const float* before, global const float* now, global float* next, float speed,
                 int n) {
  int i = get_global_id(0);
  int x = i % n;
  int y = i / n;
  float around = now[y * n + (x + 1) % n] + now[y * n + (x + n - 1) % n] + now[(y + 1) % n * n + x] +
                 now[(y + n - 1) % n * n + x];
  next[i] = 2 * now[i] - before[i] + pow(speed, 2) * (around - 4 * now[i]);
}

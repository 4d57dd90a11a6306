// Filters each column of an image. A work-item makes ROWS rows of LANES pixels, and loads each input once.
#define JOIN(a, b) a##b
#define WITH_LANES(name, lanes) JOIN(name, lanes)
typedef WITH_LANES(float, LANES) Pixels;

kernel void smooth(global const float* in, global const float* weights, global float* out, int n, int taps) {
  const int x = get_global_id(0) * LANES;
  const int y = get_global_id(1) * ROWS;
  Pixels sums[ROWS] = {0};
  for (int k = 0; k < taps + ROWS - 1; k++) {
    const Pixels pixels = WITH_LANES(vload, LANES)(0, in + (y + k) * n + x);
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      if (k >= row && k - row < taps) sums[row] += weights[k - row] * pixels;
    }
  }
  for (int row = 0; row < ROWS; row++) WITH_LANES(vstore, LANES)(sums[row], 0, out + (y + row) * n + x);
}

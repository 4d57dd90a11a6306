// y = a x, for a square matrix that is stored row by row.

// One work-item adds up one row, a number at a time.
__kernel void matvec(__global const float* a, __global const float* x, __global float* y, int n) {
  const int row = get_global_id(0);
  float total = 0.0f;
  for (int k = 0; k < n; ++k) total += a[row * n + k] * x[k];
  y[row] = total;
}

// Eight numbers at a time, so that no addition waits for the one before it. n is a multiple of 8.
__kernel void matvec_vectors(__global const float* a, __global const float* x, __global float* y, int n) {
  const int row = get_global_id(0);
  float8 totals = 0.0f;
  for (int k = 0; k < n / 8; ++k) totals += vload8(k, a + row * n) * vload8(k, x);
  y[row] = dot(totals.lo + totals.hi, (float4)(1.0f));
}

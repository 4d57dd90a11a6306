kernel void vecmat(global const float* x, global const float* a, global float* y, int n) {
  int j = get_global_id(0);
  if (j >= n) return;
  float sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * a[i * n + j];
  y[j] = sum;
}

kernel void matvec(global float* a, global float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) {
    y[i] = 0;
    for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
  }
}

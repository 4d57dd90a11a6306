// a += x * transpose(y)
kernel void rank_one(global float* a, global const float* x, global const float* y, int n) {
  int i = get_global_id(0);
  int j = get_global_id(1);
  if (i < n && j < n) a[i * n + j] += x[i] * y[j];
}

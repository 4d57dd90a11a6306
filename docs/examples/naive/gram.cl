// The dot product of each pair of rows.
kernel void gram(global float* a, global float* g, int n) {
  int j = get_global_id(0);
  int i = get_global_id(1);
  if (i >= n || j >= n) return;
  g[i * n + j] = 0;
  for (int k = 0; k < n; k++) {
    g[i * n + j] += a[i * n + k] * a[j * n + k];
  }
}

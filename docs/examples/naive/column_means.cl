kernel void column_means(global float* data, global float* means, int n) {
  int j = get_global_id(0);
  if (j < n) {
    means[j] = 0;
    int i;
    for (i = 0; i < n; i++) means[j] += data[i * n + j];
    means[j] /= n;
  }
}

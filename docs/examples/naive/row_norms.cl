kernel void row_norms(global const float* data, global float* norms, int n) {
  global const float* row = data + get_global_id(0) * n;
  float sum = 0;
  for (int j = 0; j < n; j++) sum += pow(row[j], 2);
  norms[get_global_id(0)] = sqrt(sum);
}

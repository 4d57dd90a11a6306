// The matrix is in compressed rows.
kernel void sparse_matvec(global const int* starts, global const int* columns, global const float* values,
                          global const float* x, global float* y) {
  int row = get_global_id(0);
  y[row] = 0;
  for (int k = starts[row]; k < starts[row + 1]; k++) y[row] += values[k] * x[columns[k]];
}

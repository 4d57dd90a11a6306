// One layer of a neural network: out = in * weights. All three are n x n, and stored by rows.
kernel void dense(global const float* in, global const float* weights, global float* out, int n) {
  int row = get_global_id(0);
  int column = get_global_id(1);
  out[row * n + column] = 0;
  for (int k = 0; k < n; k++) out[row * n + column] += in[row * n + k] * weights[k * n + column];
}

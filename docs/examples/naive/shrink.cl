// Each pixel is the mean of a square of the input.
kernel void shrink(global const float* in, global float* out, int n, int factor) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < factor * factor; k++)
    sum += in[(y * factor + k / factor) * n + x * factor + k % factor];
  out[y * (n / factor) + x] = sum / (factor * factor);
}

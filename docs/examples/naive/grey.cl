kernel void grey(global const uchar* rgb, global float* out, int n) {
  int i = get_global_id(1) * n + get_global_id(0);
  out[i] = (0.299 * rgb[3 * i] + 0.587 * rgb[3 * i + 1] + 0.114 * rgb[3 * i + 2]) / 255.0;
}

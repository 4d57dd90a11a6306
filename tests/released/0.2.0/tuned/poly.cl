kernel void poly(global const float* in, global float* out, int terms) {
  int i = get_global_id(0) * 64;
  for (int dx = 0; dx < 64; dx++) out[i + dx] = 0;
  for (int k = 0; k < terms; k++) for (int dx = 0; dx < 64; dx++) out[i + dx] += ((in[i + dx] + k) * (in[i + dx] + k));
}

kernel void poly(global const float* in, global float* out, int terms) {
  int i = get_global_id(0);
  out[i] = 0;
  for (int k = 0; k < terms; k++) out[i] += pow(in[i] + k, 2.0f);
}

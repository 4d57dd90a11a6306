kernel void fir(global float* signal, global float* weights, global float* out, int taps) {
  int i = get_global_id(0);
  out[i] = 0;
  for (int t = 0; t < taps; t++) out[i] += weights[t] * signal[i + t];
}

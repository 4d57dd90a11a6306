kernel void group_maxima(global const float* in, global float* out) {
  local float best[64];
  const int me = get_local_id(0);
  best[me] = in[get_global_id(0)];
  for (int reach = 32; reach > 0; reach >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < reach) best[me] = fmax(best[me], best[me + reach]);
  }
  if (me == 0) out[get_group_id(0)] = best[0];
}

kernel void group_counts(global const float* in, global float* out) {
  local float seen[64];
  const int me = get_local_id(0);
  seen[me] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!me) {
    int count = 0;
    for (int other = 0; other < 64; ++other) count += seen[other] > 0.5f;
    out[get_group_id(0)] = count;
  }
}

kernel void running_means(global const float* samples, global float* out) {
  const int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += samples[i + k];
  out[i] = sum / 16;
}

kernel void square(global const float* in, global float* squares) {
  const int i = get_global_id(0);
  squares[i] = in[i] * in[i];
}

kernel void halve(global const float* squares, global float* out) {
  out[get_global_id(0)] = squares[get_global_id(0)] / 2;
}

kernel void buckets(global const uint* sizes, global uint* out) {
  const uint i = get_global_id(0);
  out[i] = i * 2654435761u % sizes[i];
}

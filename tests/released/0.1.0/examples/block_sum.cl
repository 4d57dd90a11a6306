// Each group leaves the sum of its share. GROUP, its size, is a power of two.
__kernel void block_sum(__global const float* in, __global float* partial, __local float* scratch, int n) {
  const int id = get_local_id(0);
  float sum = 0.0f;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
  scratch[id] = sum;
  for (int width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < width) scratch[id] += scratch[id + width];
  }
  if (id == 0) partial[get_group_id(0)] = scratch[0];
}

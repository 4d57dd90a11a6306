__kernel void clear(__global uint* counts) { counts[get_global_id(0)] = 0; }

__kernel void histogram(__global const ushort* bin_of, __global uint* counts) {
  atomic_inc(&counts[bin_of[get_global_id(0)]]);
}

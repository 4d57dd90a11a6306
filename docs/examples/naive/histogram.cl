kernel void histogram(global const uchar* pixels, global uint* counts, int size) {
  int i = get_global_id(0);
  if (i < size) atomic_inc(&counts[pixels[i]]);
}

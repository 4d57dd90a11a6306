#define AT(x, y, z) (((x)*n + (y)) * depth + (z))

kernel void heat_3d(global const float* in, global float* out, float rate, int n, int depth) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int z = get_global_id(2);
  if (x == 0 || y == 0 || z == 0 || x >= n - 1 || y >= n - 1 || z >= depth - 1) return;
  float around = in[AT(x - 1, y, z)] + in[AT(x + 1, y, z)] + in[AT(x, y - 1, z)] + in[AT(x, y + 1, z)] +
                 in[AT(x, y, z - 1)] + in[AT(x, y, z + 1)];
  out[AT(x, y, z)] = in[AT(x, y, z)] + rate * (around - 6 * in[AT(x, y, z)]);
}

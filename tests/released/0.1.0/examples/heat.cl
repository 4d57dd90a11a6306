#define TILE 16

// Sweep t of heat flow on an n x n torus, with a source that fades.
__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void sweep(__global const float* now,
                                                                         __global float* next, int n, int t) {
  __local float tile[TILE][TILE];
  const int x = get_global_id(0), y = get_global_id(1);
  const int column = get_local_id(0), row = get_local_id(1);
  tile[row][column] = now[y * n + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  const float west = column > 0 ? tile[row][column - 1] : now[y * n + (x + n - 1) % n];
  const float east = column < TILE - 1 ? tile[row][column + 1] : now[y * n + (x + 1) % n];
  const float north = row > 0 ? tile[row - 1][column] : now[(y + n - 1) % n * n + x];
  const float south = row < TILE - 1 ? tile[row + 1][column] : now[(y + 1) % n * n + x];
  next[y * n + x] = 0.25f * (west + east + north + south) + 1.0f / (t + 1);
}

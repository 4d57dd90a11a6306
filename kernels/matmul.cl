// C = A B for square matrices stored by rows: the two versions that textbooks give.
// The fast ones are in matmul_cpu.cl, matmul_gpu.cl and matmul_matrix_unit.cl.

// One work-item for each element. Every multiply-add waits for two loads, one of them down a column.
kernel void naive(global const float* a, global const float* b, global float* c, int n) {
  const size_t column = get_global_id(0);
  const size_t row = get_global_id(1);
  if (row >= n || column >= n) return;

  float sum = 0;
  for (size_t k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// A group of TILE by TILE work-items shares tiles of A and B, which cuts the reads of global memory by a
// factor of TILE. Every multiply-add still waits for two loads, now from local memory.
kernel void tiled(global const float* a, global const float* b, global float* c, int n) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  const size_t column = get_global_id(0);
  const size_t row = get_global_id(1);
  const int x = get_local_id(0);
  const int y = get_local_id(1);

  float sum = 0;
  for (size_t start = 0; start < n; start += TILE) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

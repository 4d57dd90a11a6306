// Slow kernels as people write them: with macros, helpers, pointers, structs and vectors.

#define AT(matrix, row, column) matrix[(row)*n + (column)]

kernel void column_major(global const float* a, global const float* b, global float* sum, int n) {
  const int row = get_global_id(0);
  const int column = get_global_id(1);
  if (row < n && column < n) AT(sum, row, column) = AT(a, row, column) + AT(b, row, column);
}

float total(global const float* values, int count) {
  float4 sum = 0;
  for (int k = 0; k < count / 4; ++k) sum += vload4(k, values);
  return sum.x + sum.y + sum.z + sum.w;
}

kernel void row_sums(global const float* matrix, global float* sums, int columns) {
  sums[get_global_id(0)] = total(matrix + get_global_id(0) * columns, columns);
}

kernel void walking(global const int* in, global int* out, int each) {
  global const int* from = in + get_global_id(0) * each;
  global int* to = out + get_global_id(0) * each;
  int left = each;
  while (left--) *to++ = *from++ + 1;
}

typedef struct {
  float4 position;
  float4 velocity;
  float4 colour;
  float age, mass, charge, radius;
} Body;

kernel void ageing(global Body* bodies) {
  global Body* body = bodies + get_global_id(0);
  body->age += body->position.w;
}

void add_float(volatile global float* sum, float value) {
  volatile global uint* bits = (volatile global uint*)sum;
  uint seen;
  do {
    seen = *bits;
  } while (atomic_cmpxchg(bits, seen, as_uint(as_float(seen) + value)) != seen);
}

kernel void float_sum(global const float* values, global float* const sum) {
  add_float(sum, values[get_global_id(0)]);
}

kernel void compact(global const int* values, global int* kept, global int* count) {
  const int value = values[get_global_id(0)];
  if (value > 0) kept[atomic_add(count, 1)] = value;
}

kernel void flat_tile(global const float* in, global float* out, local float* tile, int passes) {
  const int item = get_local_id(0);
  for (int k = 0; k < 16; ++k) tile[k * 128 + item] = in[(get_group_id(0) * 16 + k) * 128 + item];
  barrier(CLK_LOCAL_MEM_FENCE);
  local const float* mine = tile + item * 16;
  float sum = 0;
  for (int k = 0; k < passes; ++k) sum += mine[k % 16];
  out[get_global_id(0)] = sum;
}

void vote(int* votes, uint pixel) { votes[pixel % 256]++; }

kernel void modes(global const uint* seeds, global int* out, int samples) {
  int votes[256];
  for (int k = 0; k < 256; ++k) votes[k] = 0;
  uint pixel = seeds[get_global_id(0)];
  for (int k = 0; k < samples; ++k, pixel = pixel * 69069 + 1) vote(votes, pixel >> 20);
  int most = 0;
  for (int k = 0; k < 256; ++k) most = max(most, votes[k]);
  out[get_global_id(0)] = most;
}

uint churn(uint x, uint factor, int rounds) {
  for (int k = 0; k < rounds; ++k) x = (x ^ x >> 7) * factor;
  return x;
}

kernel void by_kind(global const uint* kinds, global uint* out, int rounds) {
  const size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  uint x = i;
  if (kinds[i] == 0) x = churn(x, 3, rounds);
  if (kinds[i] == 1) x = churn(~x, 5, rounds + 1);
  if (kinds[i] == 2) x = churn(x + 9, 7, rounds + 2);
  if (kinds[i] == 3) x = churn(x * x, 11, rounds + 3);
  out[i] = x;
}

kernel void product(global float* a, global float* b, global float* c, int n) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  AT(c, row, column) = 0;
  for (int k = 0; k < n; ++k) AT(c, row, column) = AT(c, row, column) + AT(a, row, k) * AT(b, k, column);
}

#define CUBE(x) pow(x, 3)

kernel void cubes(global const float* in, global float* out) {
  const float x = in[get_global_id(0)];
  out[get_global_id(0)] = CUBE(x) + CUBE(x + 1) + CUBE(x + 2) + CUBE(x + 3) + CUBE(x + 4) + CUBE(x + 5);
}

kernel void waves(global const float* in, global float* out) {
  const float x = in[get_global_id(0)];
  float sum = 0;
  for (int k = 1; k <= 8; ++k) sum += tanh(k * x) * erf(x / k);
  out[get_global_id(0)] = sum;
}

kernel void logistic(global float* x, int steps) {
  const size_t i = get_global_id(0);
  float value = x[i];
  for (int step = 0; step < steps; ++step) value = 2.5f * value * (1 - value);
  x[i] = value;
}

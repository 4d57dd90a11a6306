// matmul/matrix_unit: a single-precision product on NVIDIA's half-precision matrix units, in inline PTX.
//
// Each float is split into a high and a low half, and a b = low high + high low + high high, to 22 bits.
// Rows of A and columns of B ("lines") are first scaled by powers of two into the range of a half. That is
// the method's limit: a value below 2^-16 of the largest in its line keeps fewer bits than a float would.

#define LANES 32  // a warp, whose work-items run each matrix instruction together
#define SIDE 16   // of a block, the matrix that a warp holds in eight values a lane

// 16 lines by 16 values of k, laid out as the instruction wants them in registers. So a lane gets its
// operand with one coalesced load, and the cache serves the other warps with no copy to local memory.
typedef struct {
  uint4 high[LANES];
  uint4 low[LANES];
} Block;

int step_count(int n) { return (n + RUN * SIDE - 1) / (RUN * SIDE) * RUN; }

// A lane's part of a block: four values of k from its line, then the same from the line 8 further on.
float8 load_part(global const float* matrix, int n, bool is_b, int step) {
  const int lane = get_local_id(0);
  float part[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int line = get_group_id(0) * SIDE + lane / 4 + i / 4 * 8;
    const int k = step * SIDE + lane % 4 * 4 + i % 4;
    const size_t index = is_b ? (size_t)k * n + line : (size_t)line * n + k;
    part[i] = line < n && k < n ? matrix[index] : 0;
  }
  return vload8(0, part);
}

// The power of two that, as the unit, puts the largest of these magnitudes just under 2^15.
int unit_exponent(float4 magnitudes) {
  return ilogb(fmax(fmax(magnitudes.x, magnitudes.y), fmax(magnitudes.z, magnitudes.w))) - 14;
}

uint to_half_pair(float2 values) {
  uint pair;
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(values.y), "f"(values.x));
  return pair;
}

uint4 to_halves(float8 v) {
  return (uint4)(to_half_pair(v.s01), to_half_pair(v.s23), to_half_pair(v.s45), to_half_pair(v.s67));
}

// Rounds to the 11 significant bits of a half.
float8 high_part(float8 values) { return as_float8((as_uint8(values) + 0x1000u) & 0xffffe000u); }

// A group takes 16 lines of A or of B. It finds each line's unit, then writes the lines as blocks.
kernel void split(global const float* restrict a, global const float* restrict b,
                  global Block* restrict a_blocks, global Block* restrict b_blocks,
                  global float* restrict a_units, global float* restrict b_units, int n) {
  local int exponents[SIDE];
  const bool is_b = get_group_id(2) == 1;
  global const float* matrix = is_b ? b : a;
  const int steps = step_count(n);
  const int lane = get_local_id(0);
  const int warp = get_local_id(1);
  const int warps = get_local_size(1);

  if (warp == 0 && lane < SIDE) exponents[lane] = INT_MIN;
  barrier(CLK_LOCAL_MEM_FENCE);
  float8 largest = 0x1p-100f;  // gives a line of zeros a unit too
#pragma unroll 2
  for (int step = warp; step < steps; step += warps) {
    largest = fmax(largest, fabs(load_part(matrix, n, is_b, step)));
  }
  atomic_max(&exponents[lane / 4], unit_exponent(largest.lo));
  atomic_max(&exponents[lane / 4 + 8], unit_exponent(largest.hi));
  barrier(CLK_LOCAL_MEM_FENCE);

  global float* units = (is_b ? b_units : a_units) + get_group_id(0) * SIDE;
  if (warp == 0 && lane < SIDE) units[lane] = ldexp(1.0f, exponents[lane]);
  const float8 scale =
      (float8)((float4)ldexp(1.0f, -exponents[lane / 4]), (float4)ldexp(1.0f, -exponents[lane / 4 + 8]));
  global Block* blocks = (is_b ? b_blocks : a_blocks) + get_group_id(0) * steps;
#pragma unroll 2
  for (int step = steps - 1 - warp; step >= 0; step -= warps) {  // backwards: the end is still in the cache
    float8 values = scale * load_part(matrix, n, is_b, step);
    if (!is_b) values = values.s01452367;  // the registers of the left operand alternate between the lines
    const float8 high = high_part(values);
    blocks[step].high[lane] = to_halves(high);
    blocks[step].low[lane] = to_halves(values - high);
  }
}

// A 16 by 16 matrix times a 16 by 8 one, plus c.
float4 mma(uint4 a, uint2 b, float4 c) {
  float x, y, z, w;
  __asm__(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
      : "=f"(x), "=f"(y), "=f"(z), "=f"(w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "f"(c.x), "f"(c.y), "f"(c.z), "f"(c.w));
  return (float4)(x, y, z, w);
}

float8 add_product(uint4 a, uint4 b, float8 sum) {
  return (float8)(mma(a, b.lo, sum.lo), mma(a, b.hi, sum.hi));
}

// Adds RUN steps to the sums. The matrix unit cuts off bits where it should round, and that error would grow
// with n; so it only sums one run, which an ordinary addition then takes over.
void add_run(global const Block* a, global const Block* b, int steps, float8 sums[DOWN][ACROSS]) {
  const int lane = get_local_id(0);
  float8 run[DOWN][ACROSS] = {{0}};
#pragma unroll
  for (int k = 0; k < RUN; ++k) {
#pragma unroll
    for (int i = 0; i < DOWN; ++i) {
#pragma unroll
      for (int j = 0; j < ACROSS; ++j) {
        global const Block* left = &a[i * steps + k];
        global const Block* right = &b[j * steps + k];
        run[i][j] = add_product(left->low[lane], right->high[lane], run[i][j]);
        run[i][j] = add_product(left->high[lane], right->low[lane], run[i][j]);
        run[i][j] = add_product(left->high[lane], right->high[lane], run[i][j]);
        if (k == RUN - 1) sums[i][j] += run[i][j];
      }
    }
  }
}

void write_block(float8 sum, int top, int left, global const float* a_units, global const float* b_units,
                 global float* c, int n) {
  const int lane = get_local_id(0);
  float part[8];
  vstore8(sum, 0, part);
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int row = top + lane / 4 + i / 2 % 2 * 8;
    const int column = left + lane % 4 * 2 + i % 2 + i / 4 * 8;
    const float value = part[i] * a_units[row] * b_units[column];
    if (row < n && column < n) c[(size_t)row * n + column] = value;
  }
}

// A group is 2 by 2 warps, and each warp computes DOWN by ACROSS blocks of C.
kernel __attribute__((reqd_work_group_size(LANES, 2, 2))) void multiply(global const Block* restrict a_blocks,
                                                                        global const Block* restrict b_blocks,
                                                                        global const float* restrict a_units,
                                                                        global const float* restrict b_units,
                                                                        global float* restrict c, int n) {
  const int steps = step_count(n);
  const int left = get_global_id(1) * ACROSS;
  const int top = get_global_id(2) * DOWN;
  global const Block* a = a_blocks + top * steps;
  global const Block* b = b_blocks + left * steps;

  float8 sums[DOWN][ACROSS] = {{0}};
#pragma unroll 1
  for (int step = 0; step < steps; step += RUN, a += RUN, b += RUN) add_run(a, b, steps, sums);

#pragma unroll
  for (int i = 0; i < DOWN; ++i) {
#pragma unroll
    for (int j = 0; j < ACROSS; ++j) {
      write_block(sums[i][j], (top + i) * SIDE, (left + j) * SIDE, a_units, b_units, c, n);
    }
  }
}

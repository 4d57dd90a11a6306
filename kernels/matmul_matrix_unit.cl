// matmul/matrix_unit: a single-precision product on NVIDIA's half-precision matrix units, in inline PTX.
//
// Each float is split into a high and a low half, and a b = high low + low high + high high, to 22 bits.
// Rows of A and columns of B ("lines") are first scaled by powers of two into the range of a half. That is
// the method's limit: a value below 2^-16 of the largest in its line keeps fewer bits than a float would.

#define INLINE static inline __attribute__((always_inline))

#define LANES 32  // a warp, whose work-items run each matrix instruction together
#define SIDE 16   // of a block, the matrix that a warp holds in eight values a lane

// A group is 2 by 2 warps, and each warp computes DOWN by ACROSS blocks of C.
#define WARPS 4
#define TILE_DOWN (2 * DOWN)
#define TILE_ACROSS (2 * ACROSS)

// 16 lines by 16 values of k (a step), laid out as the instruction wants them in registers. So a lane gets
// each operand with one load. In memory, the blocks that a group needs for a step lie together.
typedef struct {
  uint4 high[LANES];
  uint4 low[LANES];
} Block;

INLINE int step_count(int n) { return (n + RUN * SIDE - 1) / (RUN * SIDE) * RUN; }

// ---- split: from floats to blocks. ALIGNED says that n is a multiple of 4.

// A lane's part of a block: four values of k from one line, then the same from the next line.
INLINE float8 load_part(global const float* matrix, int n, bool is_b, int step) {
  const int lane = get_local_id(0);
  const int line = get_group_id(0) * SIDE + lane / 4 * 2;
  const int k = step * SIDE + lane % 4 * 4;
  if (ALIGNED) {
    if (line >= n || k >= n) return 0;
    if (is_b) {
      global const float2* pairs = (global const float2*)(matrix + (k * n + line));
      return ((float8)(pairs[0], pairs[n / 2], pairs[n], pairs[n / 2 * 3])).s02461357;
    }
    global const float4* quads = (global const float4*)(matrix + (line * n + k));
    return (float8)(quads[0], quads[n / 4]);
  }
  float part[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const uint row = is_b ? k + i % 4 : line + i / 4;
    const uint column = is_b ? line + i / 4 : k + i % 4;
    part[i] = row < n && column < n ? matrix[row * n + column] : 0;
  }
  return vload8(0, part);
}

// The power of two that, as the unit, puts the largest of these magnitudes just under 2^15.
INLINE int unit_exponent(float4 magnitudes) {
  return ilogb(fmax(fmax(magnitudes.x, magnitudes.y), fmax(magnitudes.z, magnitudes.w))) - 14;
}

INLINE uint to_half_pair(float2 values) {
  uint pair;
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(values.y), "f"(values.x));
  return pair;
}

INLINE uint4 to_halves(float8 v) {
  return (uint4)(to_half_pair(v.s01), to_half_pair(v.s23), to_half_pair(v.s45), to_half_pair(v.s67));
}

// Rounds to the 11 significant bits of a half.
INLINE float8 high_part(float8 values) { return as_float8((as_uint8(values) + 0x1000u) & 0xffffe000u); }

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
  const uint index = get_group_id(0);
  const uint tile = is_b ? TILE_ACROSS : TILE_DOWN;
  if (index / tile * tile * SIDE >= n) return;  // the other matrix is padded further

  if (warp == 0 && lane < SIDE) exponents[lane] = INT_MIN;
  barrier(CLK_LOCAL_MEM_FENCE);
  float8 largest = 0x1p-100f;  // gives a line of zeros a unit too
#pragma unroll 4
  for (int step = warp; step < steps; step += warps) {
    largest = fmax(largest, fabs(load_part(matrix, n, is_b, step)));
  }
  local int* own = exponents + lane / 4 * 2;
  atomic_max(&own[0], unit_exponent(largest.lo));
  atomic_max(&own[1], unit_exponent(largest.hi));
  barrier(CLK_LOCAL_MEM_FENCE);

  global float* units = (is_b ? b_units : a_units) + index * SIDE;
  if (warp == 0 && lane < SIDE) units[lane] = ldexp(1.0f, exponents[lane]);
  const float8 scale = (float8)((float4)ldexp(1.0f, -own[0]), (float4)ldexp(1.0f, -own[1]));
  global Block* blocks = (is_b ? b_blocks : a_blocks) + (index / tile * tile * steps + index % tile);
#pragma unroll 4
  for (int step = steps - 1 - warp; step >= 0; step -= warps) {  // backwards: the end is still in the cache
    float8 values = scale * load_part(matrix, n, is_b, step);
    if (!is_b) values = values.s01452367;  // the registers of the left operand alternate between the lines
    const float8 high = high_part(values);
    blocks[step * tile].high[lane] = to_halves(high);
    blocks[step * tile].low[lane] = to_halves(values - high);
  }
}

// ---- multiply: blocks flow from global memory through a ring of STAGES in local memory.

typedef struct {
  Block a[TILE_DOWN];
  Block b[TILE_ACROSS];
} Stage;

// Starts a copy that goes on in the background, past the registers.
INLINE void start_copy(local Block* to, global const Block* from, int blocks) {
  const uint item = (uint)get_local_id(1) % WARPS * LANES + (uint)get_local_id(0) % LANES;
#pragma unroll
  for (uint first = 0; first < blocks * 2 * LANES; first += WARPS * LANES) {
    const uint target = (size_t)((local uint4*)to + item + first);
    const ulong source = (ulong)((global const uint4*)from + item + first);
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(source) : "memory");
  }
}

// Past the last step it asks for that one again, which costs less than a branch.
INLINE void request(local Stage* stage, global const Block* a, global const Block* b, int step, int steps) {
  step = min(step, steps - 1);
  start_copy(stage->a, a + step * TILE_DOWN, TILE_DOWN);
  start_copy(stage->b, b + step * TILE_ACROSS, TILE_ACROSS);
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

// Waits until the whole group has all but its newest `pending` requests.
#define AWAIT_ALL_BUT(pending)                                           \
  __asm__ volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory"); \
  barrier(CLK_LOCAL_MEM_FENCE)

// A lane's part of a block.
typedef struct {
  uint4 high;
  uint4 low;
} Operand;

INLINE Operand read_operand(local const Block* block) {
  const int lane = get_local_id(0);
  return (Operand){block->high[lane], block->low[lane]};
}

// A 16 by 16 matrix times a 16 by 8 one, plus c.
INLINE float4 mma(uint4 a, uint2 b, float4 c) {
  float x, y, z, w;
  __asm__(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
      : "=f"(x), "=f"(y), "=f"(z), "=f"(w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "f"(c.x), "f"(c.y), "f"(c.z), "f"(c.w));
  return (float4)(x, y, z, w);
}

INLINE float8 add_product(uint4 a, uint4 b, float8 sum) {
  return (float8)(mma(a, b.lo, sum.lo), mma(a, b.hi, sum.hi));
}

// One row of a warp's blocks. The three products of a block wait for each other, so the blocks take turns.
INLINE void add_row(Operand a, const Operand b[ACROSS], float8 sums[ACROSS]) {
#pragma unroll
  for (int j = 0; j < ACROSS; ++j) sums[j] = add_product(a.high, b[j].low, sums[j]);
#pragma unroll
  for (int j = 0; j < ACROSS; ++j) sums[j] = add_product(a.low, b[j].high, sums[j]);
#pragma unroll
  for (int j = 0; j < ACROSS; ++j) sums[j] = add_product(a.high, b[j].high, sums[j]);
}

INLINE void write_quad(float4 sums, int row, int column, global const float* a_units,
                       global const float* b_units, global float* c, int n) {
  const float4 quad = sums * a_units[row] * *(global const float4*)(b_units + column);
  if (row >= n || column >= n) return;
  c += row * n + column;
  if (ALIGNED) {
    *(global float4*)c = quad;
    return;
  }
  c[0] = quad.x;
  if (column + 1 < n) c[1] = quad.y;
  if (column + 2 < n) c[2] = quad.z;
  if (column + 3 < n) c[3] = quad.w;
}

kernel __attribute__((reqd_work_group_size(LANES, WARPS, 1))) void multiply(
    global const Block* restrict a_blocks, global const Block* restrict b_blocks,
    global const float* restrict a_units, global const float* restrict b_units, global float* restrict c,
    int n) {
  local Stage stages[STAGES] __attribute__((aligned(128)));  // copies that straddle cache lines are slower
  const int steps = step_count(n);
  const int top = get_group_id(1) * TILE_DOWN;
  const int left = get_group_id(0) * TILE_ACROSS;
  const int warp_top = (uint)get_local_id(1) / 2 * DOWN;
  const int warp_left = (uint)get_local_id(1) % 2 * ACROSS;
  a_blocks += top * steps;
  b_blocks += left * steps;

#pragma unroll
  for (int step = 0; step < STAGES; ++step) request(&stages[step], a_blocks, b_blocks, step, steps);
  AWAIT_ALL_BUT(STAGES - 1);
  int now = 0;
  Operand b[ACROSS];
#pragma unroll
  for (int j = 0; j < ACROSS; ++j) b[j] = read_operand(&stages[now].b[warp_left + j]);
  Operand next_a = read_operand(&stages[now].a[warp_top]);

  // The matrix unit cuts off bits where it should round, and that error would grow with n. So it only sums a
  // run of RUN steps, which an ordinary addition then takes over.
  float8 sums[DOWN][ACROSS] = {{0}};
#pragma unroll 1
  for (int step = 0; step < steps; step += RUN) {
    float8 run[DOWN][ACROSS] = {{0}};
#pragma unroll
    for (int k = 0; k < RUN; ++k) {
#pragma unroll
      for (int i = 0; i < DOWN; ++i) {
        const Operand a = next_a;
        const bool is_last_row = i == DOWN - 1;  // all of its operands are in registers: the stage is free
        if (is_last_row) {
          AWAIT_ALL_BUT(STAGES - 2);
          request(&stages[now], a_blocks, b_blocks, step + k + STAGES, steps);
          now = now == STAGES - 1 ? 0 : now + 1;
        }
        next_a = read_operand(&stages[now].a[warp_top + (i + 1) % DOWN]);
        add_row(a, b, run[i]);
#pragma unroll
        for (int j = 0; j < ACROSS; ++j) {
          if (k == RUN - 1) sums[i][j] += run[i][j];
          if (is_last_row) b[j] = read_operand(&stages[now].b[warp_left + j]);
        }
      }
    }
  }
  AWAIT_ALL_BUT(0);

  const int lane = get_local_id(0);
#pragma unroll
  for (int i = 0; i < DOWN; ++i) {
#pragma unroll
    for (int j = 0; j < ACROSS; ++j) {
      const int row = (top + warp_top + i) * SIDE + lane / 4 * 2;
      const int column = (left + warp_left + j) * SIDE + lane % 4 * 4;
      write_quad(sums[i][j].s0415, row, column, a_units, b_units, c, n);
      write_quad(sums[i][j].s2637, row + 1, column, a_units, b_units, c, n);
    }
  }
}

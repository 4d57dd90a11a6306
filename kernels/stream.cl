// Four ways to stream through memory: read, write, copy, and triad (a = b + scale * c).
//
// A read adds up integers, so its result is exact in any order and every element counts. It makes several
// passes over a small array, because a single one would measure the launch.
#include "cache_line.cl"

// What a write stores at an index. Some GPUs compress constants and ramps on their way to memory.
#define SCRAMBLE(index) ((2654435761u * (index)) ^ ((index) << 13))

// Adds the sums of a whole work-group to the total, with one global atomic.
INLINE void add_to_total(uint sum, local uint* group_sum, global uint* total) {
  if (get_local_id(0) == 0) *group_sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(group_sum, sum);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(total, *group_sum);
}

// ---- plain: one 4-byte element at a time.

// Each group adds up one block. The launch's second dimension counts the passes.
kernel void read_plain(global const uint* in, global uint* total, uint n, uint block_size) {
  local uint group_sum;
  const uint begin = get_group_id(0) * block_size;
  const uint end = min(begin + block_size, n);
  uint sum = 0;
  for (uint i = begin + get_local_id(0); i < end; i += get_local_size(0)) sum += in[i];
  add_to_total(sum, &group_sum, total);
}

kernel void write_plain(global uint* out, uint n) {
  const uint i = get_global_id(0);
  if (i < n) out[i] = SCRAMBLE(i);
}

kernel void copy_plain(global const float* in, global float* out, uint n) {
  const uint i = get_global_id(0);
  if (i < n) out[i] = in[i];
}

kernel void triad_plain(global const float* b, global const float* c, global float* a, uint n, float scale) {
  const uint i = get_global_id(0);
  if (i < n) a[i] = b[i] + scale * c[i];
}

// ---- tuned, on a GPU: 16 bytes in each access. A GPU holds only so many work-items, and at 4 bytes each
// they keep too little in flight to cover the memory's latency. The first few also take the n % 4 leftovers.

// The array is cut into blocks, and each group takes a run of them, going round as often as there are passes.
kernel void read_quads(global const uint* restrict in, global uint* total, uint n, uint passes, uint run) {
  local uint group_sum;
  const uint block_quads = get_local_size(0) * QUADS_IN_FLIGHT;
  const uint blocks = (n - 1) / (4 * block_quads) + 1;
  const uint first = get_group_id(0) * run;
  uint4 sum = 0;
  uint block = first % blocks;
  for (uint left = min(run, blocks * passes - first); left > 0; --left) {
#pragma unroll
    for (int k = 0; k < QUADS_IN_FLIGHT; ++k) {
      const uint i = block * block_quads + k * get_local_size(0) + get_local_id(0);
      sum += i < n / 4 ? ((global const uint4*)in)[i] : 0;
    }
    if (++block == blocks) {
      block = 0;
      if (get_local_id(0) < n % 4) sum.x += in[n - 1 - get_local_id(0)];
    }
  }
  add_to_total(sum.x + sum.y + sum.z + sum.w, &group_sum, total);
}

kernel void write_quads(global uint* out, uint n) {
  const uint i = get_global_id(0);
  if (i < n / 4) ((global uint4*)out)[i] = SCRAMBLE(4 * i + (uint4)(0, 1, 2, 3));
  if (i < n % 4) out[n - 1 - i] = SCRAMBLE(n - 1 - i);
}

kernel void copy_quads(global const float* restrict in, global float* restrict out, uint n) {
  const uint i = get_global_id(0);
  if (i < n / 4) ((global float4*)out)[i] = ((global const float4*)in)[i];
  if (i < n % 4) out[n - 1 - i] = in[n - 1 - i];
}

kernel void triad_quads(global const float* restrict b, global const float* restrict c,
                        global float* restrict a, uint n, float scale) {
  const uint i = get_global_id(0);
  if (i < n / 4) ((global float4*)a)[i] = ((global const float4*)b)[i] + scale * ((global const float4*)c)[i];
  if (i < n % 4) a[n - 1 - i] = b[n - 1 - i] + scale * c[n - 1 - i];
}

// ---- tuned, on a CPU: whole cache lines, and streaming stores. The array is cut into equal parts that a
// work-item walks side by side, because a core's prefetcher fetches further ahead with several streams.

#define PARTS 4

INLINE uint lines_per_part(uint n) { return n / (PARTS * LINE); }

INLINE size_t index_of(uint n, size_t part, size_t line) { return (part * lines_per_part(n) + line) * LINE; }

// The first work-item also takes the elements after the last part.
INLINE uint leftovers_begin(uint n) { return get_global_id(0) == 0 ? index_of(n, PARTS, 0) : n; }

// The passes are laid end to end and shared out, so a share may go round the array many times.
kernel void read_lines(global const uint* in, global uint* total, uint n, uint passes) {
  const uint lines = lines_per_part(n);
  uint left = share_end(lines * passes) - share_begin(lines * passes);
  uint16 sums[PARTS] = {0};
  for (uint begin = left > 0 ? share_begin(lines * passes) % lines : 0; left > 0; begin = 0) {
    const uint end = min(lines, begin + left);
    for (size_t line = begin; line < end; ++line) {
#pragma unroll
      for (int part = 0; part < PARTS; ++part)
        sums[part] += *(global const uint16*)(in + index_of(n, part, line));
    }
    left -= end - begin;
  }
#pragma unroll
  for (int part = 1; part < PARTS; ++part) sums[0] += sums[part];
  const uint4 quad = sums[0].lo.lo + sums[0].lo.hi + sums[0].hi.lo + sums[0].hi.hi;
  uint sum = quad.x + quad.y + quad.z + quad.w;
  for (uint i = leftovers_begin(n); i < n; ++i) sum += passes * in[i];
  atomic_add(total, sum);
}

kernel void write_lines(global uint* out, uint n) {
  const uint end = share_end(lines_per_part(n));
  for (size_t line = share_begin(lines_per_part(n)); line < end; ++line) {
    for (int part = 0; part < PARTS; ++part) {
      const size_t i = index_of(n, part, line);
      store_line(as_float16(SCRAMBLE((uint)i + as_uint16(LANES))), (global float*)out + i);
    }
  }
  for (uint i = leftovers_begin(n); i < n; ++i) out[i] = SCRAMBLE(i);
}

// All of a step's loads come before its stores. Otherwise, where the parts lie a multiple of 4 KiB apart, a
// CPU takes each load for one of the address just stored to, and makes it wait.
INLINE void store_parts(const float16 values[PARTS], global float* out, uint n, size_t line) {
#pragma unroll
  for (int part = 0; part < PARTS; ++part) store_line(values[part], out + index_of(n, part, line));
}

INLINE float16 load_part(global const float* in, uint n, int part, size_t line) {
  return *(global const float16*)(in + index_of(n, part, line));
}

kernel void copy_lines(global const float* in, global float* out, uint n) {
  const uint end = share_end(lines_per_part(n));
  for (size_t line = share_begin(lines_per_part(n)); line < end; ++line) {
    float16 values[PARTS];
#pragma unroll
    for (int part = 0; part < PARTS; ++part) values[part] = load_part(in, n, part, line);
    store_parts(values, out, n, line);
  }
  for (uint i = leftovers_begin(n); i < n; ++i) out[i] = in[i];
}

kernel void triad_lines(global const float* b, global const float* c, global float* a, uint n, float scale) {
  const uint end = share_end(lines_per_part(n));
  for (size_t line = share_begin(lines_per_part(n)); line < end; ++line) {
    float16 values[PARTS];
#pragma unroll
    for (int part = 0; part < PARTS; ++part)
      values[part] = load_part(b, n, part, line) + scale * load_part(c, n, part, line);
    store_parts(values, a, n, line);
  }
  for (uint i = leftovers_begin(n); i < n; ++i) a[i] = b[i] + scale * c[i];
}

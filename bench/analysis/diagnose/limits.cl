// Each of these does one thing alone, as fast as the device can. Chunk is a vector of floats, and LANES its
// length.

kernel void nothing(void) {}

// Never true of the zeros that are read, but the compiler cannot know that.
bool is_marked(Chunk value) {
#if LANES == 16
  const float8 eight = value.lo + value.hi;
  const float4 four = eight.lo + eight.hi;
#else
  const float4 four = value;
#endif
  return four.x + four.y + four.z + four.w == 1;
}

// Reads so many chunks and writes so many, each once. A work-item takes `each`, which are `step` apart.
kernel void stream(global const Chunk* in, global Chunk* out, uint reads, uint writes, uint each, uint step) {
  const uint first = step == 1 ? get_global_id(0) * each : get_global_id(0);
  Chunk sum = 0;
  for (uint pass = 0; pass < each; ++pass) {
    const uint i = first + pass * step;
    if (i < reads) sum += in[i];
    if (i < writes) out[i] = sum;
  }
  if (is_marked(sum)) out[0] = sum;
}

// Reads 4 * passes chunks of a table of TABLE. The mask is 255, and is passed to keep the loads in the loop.
#define TABLE 448
#define REREAD(table)                                    \
  Chunk a = 0, b = 0, c = 0, d = 0;                      \
  for (uint pass = 0; pass < passes; ++pass) {           \
    const uint i = (get_local_id(0) + 32 * pass) & mask; \
    a += table[i];                                       \
    b += table[i + 64];                                  \
    c += table[i + 128];                                 \
    d += table[i + 192];                                 \
  }                                                      \
  if (is_marked(a + b + c + d)) out[0] = a;

kernel void reread_global(global const Chunk* in, global Chunk* out, uint passes, uint mask){REREAD(in)}

kernel void reread_local(global const Chunk* in, global Chunk* out, uint passes, uint mask) {
  local Chunk table[TABLE];
  for (uint i = get_local_id(0); i < TABLE; i += get_local_size(0)) table[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  REREAD(table)
}

// Both variants run this kernel, and only `pitch` differs: the words from one entry of the table to the next.
//
// A GPU's local memory is cut into banks, often 32, and word w lies in bank w % 32. A bank serves one address
// at a time. Neighbouring work-items read neighbouring entries here, as they do when they go down a column of
// a tile. At a pitch of 32 all of these lie in one bank, and take turns. An odd pitch gives each its own
// bank, which is why tiles are declared as tile[N][N + 1].
kernel void look_up(global const uint* entries, global uint* out, uint n, uint rounds, uint pitch,
                    local uint* table) {
  for (uint e = get_local_id(0); e < STARTS + RUN; e += get_local_size(0)) table[e * pitch] = entries[e];
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint i = get_global_id(0);
  uint checksum = 0;
  for (uint round = 0; round < rounds; ++round) {
    local const uint* run = table + (i + round) % STARTS * pitch;
#pragma unroll
    for (uint k = 0; k < RUN; ++k) checksum = checksum * 31 + run[k * pitch];
  }
  if (i < n) out[i] = checksum;
}

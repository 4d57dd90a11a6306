// dense as it was written, and below it what clgauge has tuned. That is for pthread-haswell-AMD EPYC
// alone, and for a build with the options -cl-std=CL2.0. At each launch take the first case that holds;
// work_dim, global, local and offset are those of the original's launch, and local is 0 where the driver
// chooses.
//  - if n is 384; and work_dim is at most 2; and offset[0] + global[0] is at most 2130706432; and
//    offset[1] + global[1] is at most 2130706432; and bytes(weights) is at most 8589934588; and bytes(out)
//    is at most 8589934588; and there are at least 4 work-items; and out does not overlap in or weights:
//    launch dense_tuned_fixed in place of dense, with global size (ceil(global[1] / 16), ceil(global[0] /
//    384)), local size (1, 1), no offset, global[1] as an int for argument 4, global[0] as an int for
//    argument 5, offset[0] as an int for argument 6, offset[1] as an int for argument 7. Results may
//    differ by rounding.
//  - if work_dim is at most 2; and offset[0] + global[0] is at most 2130706432; and offset[1] + global[1]
//    is at most 2130706432; and n is at most 1024; and bytes(weights) is at most 8589934588; and
//    bytes(out) is at most 8589934588; and there are at least 4 work-items; and out does not overlap in or
//    weights: launch dense_tuned in place of dense, with global size (ceil(global[1] / 16), ceil(global[0]
//    / 384)), local size (1, 1), no offset, global[1] as an int for argument 4, global[0] as an int for
//    argument 5, offset[0] as an int for argument 6, offset[1] as an int for argument 7. Results may
//    differ by rounding.
//  - otherwise launch dense as before.

// One layer of a neural network: out = in * weights. All three are n x n, and stored by rows.
kernel void dense(global const float* in, global const float* weights, global float* out, int n) {
  int row = get_global_id(0);
  int column = get_global_id(1);
  out[row * n + column] = 0;
  for (int k = 0; k < n; k++) out[row * n + column] += in[row * n + k] * weights[k * n + column];
}

#ifndef CLGAUGE_ORIGINAL_ONLY

// As vstore16, in one access.
__attribute__((always_inline))
void write_private_float16(float* p, float16 values) {
  typedef struct __attribute__((packed, may_alias)) { float16 values; } Unaligned;
  ((Unaligned*)p)->values = values;
}

// As vload16, in one access.
__attribute__((always_inline))
float16 read_global_float16(global const float* p) {
  typedef struct __attribute__((packed, may_alias)) { float16 values; } Unaligned;
  return ((global const Unaligned*)p)->values;
}

// Whether any lane of a mask is on.
__attribute__((always_inline))
bool any_of_16(int16 mask) {
  int8 mask8 = mask.lo | mask.hi;
  int4 mask4 = mask8.lo | mask8.hi;
  int2 mask2 = mask4.lo | mask4.hi;
  return as_long(mask2) != 0;
}

// Whether all lanes of a mask are on.
__attribute__((always_inline))
bool all_of_16(int16 mask) {
  int8 mask8 = mask.lo & mask.hi;
  int4 mask4 = mask8.lo & mask8.hi;
  int2 mask2 = mask4.lo & mask4.hi;
  return as_long(mask2) == -1;
}

// As vload16, in one access.
__attribute__((always_inline))
float16 read_private_float16(const float* p) {
  typedef struct __attribute__((packed, may_alias)) { float16 values; } Unaligned;
  return ((const Unaligned*)p)->values;
}

// p[base + offsets] = values in the lanes of the mask. It may rewrite any of the first `length` elements.
__attribute__((always_inline))
void scatter_private_float16(float* p, int length, int base, int16 offsets, int16 mask, float16 values) {
  int shift = offsets.s8 - 8, first = base + shift;
  int16 in_run = offsets - shift == (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  if (first >= 0 && first <= length - 16 && all_of_16(in_run | ~mask)) {
    write_private_float16(p + first, mask ? values : read_private_float16(p + first));
  } else if (all_of_16(in_run & mask)) {
    write_private_float16(p + first, values);
  } else {
    int16 at = base + offsets;
    if (mask.s0) p[at.s0] = values.s0;
    if (mask.s1) p[at.s1] = values.s1;
    if (mask.s2) p[at.s2] = values.s2;
    if (mask.s3) p[at.s3] = values.s3;
    if (mask.s4) p[at.s4] = values.s4;
    if (mask.s5) p[at.s5] = values.s5;
    if (mask.s6) p[at.s6] = values.s6;
    if (mask.s7) p[at.s7] = values.s7;
    if (mask.s8) p[at.s8] = values.s8;
    if (mask.s9) p[at.s9] = values.s9;
    if (mask.sa) p[at.sa] = values.sa;
    if (mask.sb) p[at.sb] = values.sb;
    if (mask.sc) p[at.sc] = values.sc;
    if (mask.sd) p[at.sd] = values.sd;
    if (mask.se) p[at.se] = values.se;
    if (mask.sf) p[at.sf] = values.sf;
  }
}

// p[base + offsets] in the lanes of the mask. It may read any of the first `length` elements.
__attribute__((always_inline))
float16 gather_global_float16(global const float* p, int length, int base, int16 offsets, int16 mask) {
  int shift = offsets.s8 - 8, first = base + shift;
  int16 in_run = offsets - shift == (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  if (first >= 0 && first <= length - 16 ? all_of_16(in_run | ~mask) : all_of_16(in_run & mask)) {
    return read_global_float16(p + first);
  }
  int16 at = base + offsets;
  if (!all_of_16(mask)) {
    // The other lanes read what one of these does.
    int16 on16 = at | ~mask;
    int8 on8 = max(on16.lo, on16.hi);
    int4 on4 = max(on8.lo, on8.hi);
    int2 on2 = max(on4.lo, on4.hi);
    int on1 = max(on2.lo, on2.hi);
    if (on1 < 0) return 0;
    at = mask ? at : on1;
  }
  return (float16)(p[at.s0], p[at.s1], p[at.s2], p[at.s3], p[at.s4], p[at.s5], p[at.s6], p[at.s7],
      p[at.s8], p[at.s9], p[at.sa], p[at.sb], p[at.sc], p[at.sd], p[at.se], p[at.sf]);
}

// As vstore16, in one access.
__attribute__((always_inline))
void write_global_float16(global float* p, float16 values) {
  typedef struct __attribute__((packed, may_alias)) { float16 values; } Unaligned;
  ((global Unaligned*)p)->values = values;
}

// p[base + offsets] in the lanes of the mask. It may read any of the first `length` elements.
__attribute__((always_inline))
float16 gather_private_float16(const float* p, int length, int base, int16 offsets, int16 mask) {
  int shift = offsets.s8 - 8, first = base + shift;
  int16 in_run = offsets - shift == (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  if (first >= 0 && first <= length - 16 ? all_of_16(in_run | ~mask) : all_of_16(in_run & mask)) {
    return read_private_float16(p + first);
  }
  int16 at = base + offsets;
  if (!all_of_16(mask)) {
    // The other lanes read what one of these does.
    int16 on16 = at | ~mask;
    int8 on8 = max(on16.lo, on16.hi);
    int4 on4 = max(on8.lo, on8.hi);
    int2 on2 = max(on4.lo, on4.hi);
    int on1 = max(on2.lo, on2.hi);
    if (on1 < 0) return 0;
    at = mask ? at : on1;
  }
  return (float16)(p[at.s0], p[at.s1], p[at.s2], p[at.s3], p[at.s4], p[at.s5], p[at.s6], p[at.s7],
      p[at.s8], p[at.s9], p[at.sa], p[at.sb], p[at.sc], p[at.sd], p[at.se], p[at.sf]);
}

// p[base + offsets] = values in the lanes of the mask. It may rewrite any of the first `length` elements.
__attribute__((always_inline))
void scatter_global_float16(global float* p, int length, int base, int16 offsets, int16 mask, float16 values) {
  int shift = offsets.s8 - 8, first = base + shift;
  int16 in_run = offsets - shift == (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  if (first >= 0 && first <= length - 16 && all_of_16(in_run | ~mask)) {
    write_global_float16(p + first, mask ? values : read_global_float16(p + first));
  } else if (all_of_16(in_run & mask)) {
    write_global_float16(p + first, values);
  } else {
    int16 at = base + offsets;
    if (mask.s0) p[at.s0] = values.s0;
    if (mask.s1) p[at.s1] = values.s1;
    if (mask.s2) p[at.s2] = values.s2;
    if (mask.s3) p[at.s3] = values.s3;
    if (mask.s4) p[at.s4] = values.s4;
    if (mask.s5) p[at.s5] = values.s5;
    if (mask.s6) p[at.s6] = values.s6;
    if (mask.s7) p[at.s7] = values.s7;
    if (mask.s8) p[at.s8] = values.s8;
    if (mask.s9) p[at.s9] = values.s9;
    if (mask.sa) p[at.sa] = values.sa;
    if (mask.sb) p[at.sb] = values.sb;
    if (mask.sc) p[at.sc] = values.sc;
    if (mask.sd) p[at.sd] = values.sd;
    if (mask.se) p[at.se] = values.se;
    if (mask.sf) p[at.sf] = values.sf;
  }
}

// One layer of a neural network: out = in * weights. All three are n x n, and stored by rows.
kernel void dense_tuned(global const float* in, global const float* weights, global float* out, int n, int size1,
    int size0, int offset0, int offset1) {
  int16 lanes = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  // Neighbours in dimension 1 are the lanes of a vector. A tile has 1 x 6 vectors.
  int first1 = (int)get_global_id(0) * 16;
  // What all rows read of weights, side by side.
  float weights_packed[1024][16] __attribute__((aligned(64)));
  bool is_wanted = false;
  for (int first0 = (int)get_global_id(1) * 384; first0 < min((int)get_global_id(1) * 384 + 384,
      size0); first0 += 6) {
    for (int dy = 0; dy < 6; dy++) is_wanted = is_wanted || first0 + dy < size0;
  }
  if (is_wanted) {
    for (int k = 0; k < n; k++) {
      if (first1 + 15 < size1) {
        write_private_float16(weights_packed[k], read_global_float16(&weights[k * n + (offset1 + first1)]));
      } else {
        int16 mask = first1 + lanes < size1;
        if (any_of_16(mask)) {
          scatter_private_float16(weights_packed[0], 16384, k * 16, lanes, mask,
              gather_global_float16(weights, 0, offset1 + first1 + n * k, lanes, mask));
        }
      }
    }
  }
  for (int first0 = (int)get_global_id(1) * 384; first0 < min((int)get_global_id(1) * 384 + 384,
      size0); first0 += 6) {
    int column = offset1 + first1;
    bool is_whole = true;
    #pragma unroll
    for (int dy = 0; dy < 6; dy++) is_whole = is_whole && first0 + dy < size0 && first1 + 15 < size1;
    if (is_whole) {
      // In a register until the loop has ended.
      float16 out_value[6];
      #pragma unroll
      for (int dy = 0; dy < 6; dy++) out_value[dy] = 0;
      for (int k = 0; k < n; k++) {
        #pragma unroll
        for (int dy = 0; dy < 6; dy++) {
          int row = offset0 + first0 + dy;
          out_value[dy] += in[row * n + k] * read_private_float16(weights_packed[k]);
        }
      }
      #pragma unroll
      for (int dy = 0; dy < 6; dy++) {
        int row = offset0 + first0 + dy;
        write_global_float16(&out[row * n + column], out_value[dy]);
      }
    } else {
      // At an edge, one after the other.
      #pragma unroll 1
      for (int dy = 0; dy < 6; dy++) {
        int row = offset0 + first0 + dy;
        if (first0 + dy < size0 && first1 + 15 < size1) {
          // In a register until the loop has ended.
          float16 out_value = 0;
          for (int k = 0; k < n; k++) out_value += in[row * n + k] * read_private_float16(weights_packed[k]);
          write_global_float16(&out[row * n + column], out_value);
        } else {
          int16 mask = -((int)(first0 + dy < size0)) & (first1 + lanes < size1);
          if (any_of_16(mask)) {
            // In a register until the loop has ended.
            float16 out_value = 0;
            for (int k = 0; k < n; k++) {
              out_value += in[row * n + k] * gather_private_float16(weights_packed[0], 16384, k * 16, lanes,
                  mask);
            }
            scatter_global_float16(out, 0, column + n * row, lanes, mask, out_value);
          }
        }
      }
    }
  }
}

// One layer of a neural network: out = in * weights. All three are n x n, and stored by rows.
kernel void dense_tuned_fixed(global const float* in, global const float* weights, global float* out, int given_n,
    int size1, int size0, int offset0, int offset1) {
  int16 lanes = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  // Neighbours in dimension 1 are the lanes of a vector. A tile has 1 x 6 vectors.
  int first1 = (int)get_global_id(0) * 16;
  // What all rows read of weights, side by side.
  float weights_packed[384][16] __attribute__((aligned(64)));
  bool is_wanted = false;
  for (int first0 = (int)get_global_id(1) * 384; first0 < min((int)get_global_id(1) * 384 + 384,
      size0); first0 += 6) {
    for (int dy = 0; dy < 6; dy++) is_wanted = is_wanted || first0 + dy < size0;
  }
  if (is_wanted) {
    for (int k = 0; k < 384; k++) {
      if (first1 + 15 < size1) {
        write_private_float16(weights_packed[k], read_global_float16(&weights[k * 384 + (offset1 + first1)]));
      } else {
        int16 mask = first1 + lanes < size1;
        if (any_of_16(mask)) {
          scatter_private_float16(weights_packed[0], 6144, k * 16, lanes, mask,
              gather_global_float16(weights, 0, offset1 + first1 + k * 384, lanes, mask));
        }
      }
    }
  }
  for (int first0 = (int)get_global_id(1) * 384; first0 < min((int)get_global_id(1) * 384 + 384,
      size0); first0 += 6) {
    // As the host passes them, for the compiler to build on.
    int n = 384;
    int column = offset1 + first1;
    bool is_whole = true;
    #pragma unroll
    for (int dy = 0; dy < 6; dy++) is_whole = is_whole && first0 + dy < size0 && first1 + 15 < size1;
    if (is_whole) {
      // In a register until the loop has ended.
      float16 out_value[6];
      #pragma unroll
      for (int dy = 0; dy < 6; dy++) out_value[dy] = 0;
      for (int k = 0; k < n; k++) {
        #pragma unroll
        for (int dy = 0; dy < 6; dy++) {
          int row = offset0 + first0 + dy;
          out_value[dy] += in[row * n + k] * read_private_float16(weights_packed[k]);
        }
      }
      #pragma unroll
      for (int dy = 0; dy < 6; dy++) {
        int row = offset0 + first0 + dy;
        write_global_float16(&out[row * n + column], out_value[dy]);
      }
    } else {
      // At an edge, one after the other.
      #pragma unroll 1
      for (int dy = 0; dy < 6; dy++) {
        int row = offset0 + first0 + dy;
        if (first0 + dy < size0 && first1 + 15 < size1) {
          // In a register until the loop has ended.
          float16 out_value = 0;
          for (int k = 0; k < n; k++) out_value += in[row * n + k] * read_private_float16(weights_packed[k]);
          write_global_float16(&out[row * n + column], out_value);
        } else {
          int16 mask = -((int)(first0 + dy < size0)) & (first1 + lanes < size1);
          if (any_of_16(mask)) {
            // In a register until the loop has ended.
            float16 out_value = 0;
            for (int k = 0; k < n; k++) {
              out_value += in[row * n + k] * gather_private_float16(weights_packed[0], 6144, k * 16, lanes,
                  mask);
            }
            scatter_global_float16(out, 0, column + n * row, lanes, mask, out_value);
          }
        }
      }
    }
  }
}

#endif

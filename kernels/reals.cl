// Reals is WIDTH values of the type REAL: a vector, or a plain scalar if WIDTH is 1.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// WIDE(float) is float16, if WIDTH is 16.
#define WIDE(name) JOIN_EXPANDED(name, WIDTH)
#define JOIN_EXPANDED(name, width) JOIN(name, width)
#define JOIN(name, width) name##width

#if WIDTH == 1
typedef REAL Reals;
#else
typedef WIDE(REAL) Reals;
#endif

typedef union {
  Reals all;
  REAL each[WIDTH];
} Lanes;

// Reals at any address. vloadn and vstoren mean the same, but PoCL 3 makes several accesses of each.
typedef struct __attribute__((packed)) {
  Reals all;
} UnalignedReals;

// For a function that needs all 512 bits of AVX-512's registers. LLVM otherwise splits its vectors in two,
// unless it passes one to another function.
#ifdef __AVX512F__
#define FULL_WIDTH __attribute__((min_vector_width(512)))
#else
#define FULL_WIDTH
#endif

// Arithmetic with nothing to wait for: from each seed, CHAINS independent chains of STEPS multiply-adds,
// whose ends are summed.
//
// Both variants are this kernel. With WIDTH 1 it is scalar code, and filling the vector units is left to the
// driver. Otherwise each work-item takes WIDTH seeds as one explicit vector.

#include "reals.cl"

// A function of its own, because LLVM splits 512-bit vectors in two unless some call passes one.
Reals advance(Reals x, REAL factor, REAL term) { return x * factor + term; }

kernel void chains(global const REAL* seeds, global REAL* sums, uint n, REAL factor, REAL term) {
  const size_t first = get_global_id(0) * WIDTH;
  Lanes seed;
  for (int lane = 0; lane < WIDTH; ++lane) seed.each[lane] = first + lane < n ? seeds[first + lane] : 0;

  Reals x[CHAINS];
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) x[i] = seed.all + (REAL)i;
#pragma unroll 16  // on a GPU, counting the steps takes issue slots from the arithmetic
  for (int step = 0; step < STEPS; ++step) {
#pragma unroll
    for (int i = 0; i < CHAINS; ++i) x[i] = advance(x[i], factor, term);
  }

  Lanes sum = {0};
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) sum.all += x[i];
  for (int lane = 0; lane < WIDTH; ++lane) {
    if (first + lane < n) sums[first + lane] = sum.each[lane];
  }
}

// The spigot of Rabinowitz and Wagon. The array holds pi in a mixed radix, where every place starts as 2
// (here times 1000). A pass multiplies it by 10000 from the far end, and what carries out of the front is the
// next four digits. Each step waits for the carry of the one before, and a GPU is no quicker at waiting.
//
// All work-items compute the same digits. Each reads its own first value, to hide that from the compiler.

#define BASE 10000
#define TERMS_PER_PASS 14  // each term is worth a bit, and four digits take 13.3
#define LENGTH 2801

// As people write it: 11 kB for each work-item, which a GPU keeps in global memory.
kernel void in_private(global const int* first, global int* digits, uint items, int passes) {
  const size_t item = get_global_id(0);
  if (item >= items) return;
  int terms[LENGTH];
  for (int i = 1; i <= passes * TERMS_PER_PASS; ++i) terms[i] = first[item];

  int held = 0;
  for (int pass = 0; pass < passes; ++pass) {
    int carry = 0;
    for (int i = (passes - pass) * TERMS_PER_PASS; i > 0; --i) {
      const int sum = terms[i] * BASE + carry * i;
      carry = sum / (2 * i - 1);
      terms[i] = sum - carry * (2 * i - 1);
    }
    digits[item * passes + pass] = held + carry / BASE;
    held = carry % BASE;
  }
}

// The usual advice: the array in local memory. That holds few such arrays, so few work-items run at once.
kernel void in_local(global const int* first, global int* digits, uint items, int passes, local int* arrays) {
  const size_t item = get_global_id(0);
  if (item >= items) return;
  local int* terms = arrays + get_local_id(0) * LENGTH;  // LENGTH is odd, so neighbours use different banks
  for (int i = 1; i <= passes * TERMS_PER_PASS; ++i) terms[i] = first[item];

  int held = 0;
  for (int pass = 0; pass < passes; ++pass) {
    int carry = 0;
    for (int i = (passes - pass) * TERMS_PER_PASS; i > 0; --i) {
      const int sum = terms[i] * BASE + carry * i;
      carry = sum / (2 * i - 1);
      terms[i] = sum - carry * (2 * i - 1);
    }
    digits[item * passes + pass] = held + carry / BASE;
    held = carry % BASE;
  }
}

#ifndef WIDTH

// tuned, on a GPU: a pipeline. The next pass can start at the far end as soon as this one has left it. So a
// whole group does one run: each of its STAGES work-items owns PLACES terms, works on a later pass than its
// neighbour in front, and hands it the carry. So few terms stay in registers, and since their divisors never
// change, a multiplication replaces each division.
kernel void in_pipeline(global const int* first, global int* digits, int passes) {
  local uint carries[2][STAGES];  // of the last tick and of this one
  const size_t item = get_group_id(0);
  const int stage = get_local_id(0);
  const int front = stage * PLACES + 1;
  uint terms[PLACES];
  uint inverses[PLACES];
#pragma unroll
  for (int k = 0; k < PLACES; ++k) {
    terms[k] = first[item];
    inverses[k] = UINT_MAX / (2 * (front + k) - 1);
  }

  int held = 0;
  for (int tick = 0; tick < passes + STAGES - 1; ++tick) {
    const int pass = tick - (STAGES - 1 - stage);
    uint carry = 0;
    if (pass >= 0 && front <= (passes - pass) * TERMS_PER_PASS) {
      if (stage + 1 < STAGES) carry = carries[1 - tick % 2][stage + 1];
#pragma unroll
      for (int k = PLACES - 1; k >= 0; --k) {
        const uint divisor = 2 * (front + k) - 1;
        const uint sum = terms[k] * BASE + carry * (front + k);
        carry = mul_hi(sum, inverses[k]);  // the quotient, or one less
        carry += sum - carry * divisor >= divisor;
        terms[k] = sum - carry * divisor;
      }
      if (stage == 0) {
        digits[item * passes + pass] = held + carry / BASE;
        held = carry % BASE;
      }
    }
    carries[tick % 2][stage] = carry;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#else
#include "reals.cl"

// tuned, on a CPU: one run in each lane of CHAINS vectors, which fill each other's wait for the carry.
// Vectors have no integer division, but doubles hold these integers exactly.
#define RUNS (CHAINS * WIDTH)
#define ROUNDER 0x1.8p52  // a sum this large has no bits left for a fraction

// The divisor, 2i - 1, is odd. So taking i - 1 from the dividend makes the nearest whole quotient the right
// one.
FULL_WIDTH void run_pass(global Reals* table, int last, Lanes* carries) {
  Reals carry[CHAINS] = {0};
  for (int place = last; place > 0; --place) {
    const double i = place;
    const double inverse = 1 / (2 * i - 1);
#pragma unroll
    for (int chain = 0; chain < CHAINS; ++chain) {
      global Reals* term = &table[place * CHAINS + chain];
      const Reals scaled = *term * BASE - (i - 1);
      const Reals sum = carry[chain] * i + scaled;
      carry[chain] = (sum * inverse + ROUNDER) - ROUNDER;
      *term = (sum + (i - 1)) - carry[chain] * (2 * i - 1);
    }
  }
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) carries[chain].all = carry[chain];
}

// Each work-item has a table in `tables`, with a row of RUNS terms for each place.
FULL_WIDTH kernel void in_vectors(global const int* first, global int* digits, uint items, int passes,
                                  global Reals* tables) {
  global Reals* table = tables + get_global_id(0) * LENGTH * CHAINS;
  for (size_t begin = get_global_id(0) * RUNS; begin < items; begin += get_global_size(0) * RUNS) {
    const int used = min((size_t)RUNS, items - begin);
    Lanes row[CHAINS] = {0};
    for (int run = 0; run < used; ++run) row[run / WIDTH].each[run % WIDTH] = first[begin + run];
    for (int i = 0; i < (passes * TERMS_PER_PASS + 1) * CHAINS; ++i) table[i] = row[i % CHAINS].all;

    int held[RUNS] = {0};
    for (int pass = 0; pass < passes; ++pass) {
      run_pass(table, (passes - pass) * TERMS_PER_PASS, row);
      for (int run = 0; run < used; ++run) {
        const int carry = row[run / WIDTH].each[run % WIDTH];
        digits[(begin + run) * passes + pass] = held[run] + carry / BASE;
        held[run] = carry % BASE;
      }
    }
  }
}

#endif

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

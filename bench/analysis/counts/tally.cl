// Adds to a word of 64 bits with atomics of 32.
void add(volatile global uint* halves, uint amount) {
  if (amount != 0 && atomic_add(halves, amount) + amount < amount) atomic_inc(halves + 1);
}

// Counts the marks that a launch has left on one buffer, for reads and for writes, and clears them.
kernel void tally(global uint2* marks, ulong first, ulong end, global uint* totals, uint total) {
  uint2 marked = 0;
  for (ulong word = first + get_global_id(0); word < end; word += get_global_size(0)) {
    marked += popcount(marks[word]);
    marks[word] = 0;
  }
  add(totals + 4 * total, marked.x);
  add(totals + 4 * total + 2, marked.y);
}

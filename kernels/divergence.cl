// The first half of the elements need one computation, and the second half another of the same cost.
// Work-items take them in turns: `run` neighbours from the first half, then `run` from the second. Lanes that
// run in step and disagree go through both sides, with some of them masked off on each.
//
// Each side is a loop whose length the compiler does not know, so it cannot turn the branch into a selection.
kernel void branch(global const uint* in, global uint* out, uint n, uint run, uint steps) {
  const uint item = get_global_id(0);
  const uint turn = item / run;
  const uint side = turn % 2;
  const uint middle = (n + 1) / 2;
  const uint place = turn / 2 * run + item % run;
  const uint i = side * middle + place;
  if (place >= middle || i >= n) return;

  uint x = in[i];
  if (side == 0) {
    for (uint step = 0; step < steps; ++step) x = (x ^ 0x5bd1e995u) * 0x9e3779b1u;
  } else {
    for (uint step = 0; step < steps; ++step) x = rotate(x, 13u) * 0x85ebca6bu;
  }
  out[i] = x;
}

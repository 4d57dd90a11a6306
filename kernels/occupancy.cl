// Every row runs this kernel, and only the shape of the launch differs. A work-item does STEPS multiply-adds
// that each wait for the one before, so the device is busy only while it has many work-items to switch among.
// The factors are arguments, so that the compiler cannot fold the steps into one.
kernel void chain(global const uint* in, global uint* out, uint items, uint multiplier, uint increment) {
  const uint item = get_global_id(0);
  if (item >= items) return;  // this is all that a padded launch needs
  uint x = in[item];
#pragma unroll 32
  for (int step = 0; step < STEPS; ++step) x = x * multiplier + increment;
  out[item] = x;
}

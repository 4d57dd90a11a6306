// As little as a kernel can do and still prove that each of its launches ran.
kernel void advance(global uint* states, uint multiplier, uint increment) {
  const uint i = get_global_id(0);
  states[i] = states[i] * multiplier + increment;
}

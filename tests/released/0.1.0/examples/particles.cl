#include "particles.h"

__kernel void advance(__global Particle* particles, __global real* heights, World world, float4 gravity) {
  const size_t i = get_global_id(0);
  Particle p = particles[i];
  p.position += world.step * p.velocity;
  p.velocity += world.step * gravity;
  if (p.position.z < world.ground) ++p.bounces;
  heights[i] = p.position.z;
  particles[i] = p;
}

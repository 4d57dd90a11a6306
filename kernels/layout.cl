// Every kernel computes each particle's momentum, from two of its eight fields.
#include "cache_line.cl"

typedef struct {
  float mass, speed, x, y, z, charge, radius, age;
} Particle;

// An array of structs. Memory comes in whole lines, so the six other fields are fetched too.
kernel void structs(global const Particle* particles, global float* momenta, uint n) {
  const uint i = get_global_id(0);
  if (i < n) momenta[i] = particles[i].mass * particles[i].speed;
}

// An array for each field. Every byte that is fetched is used.
kernel void arrays(global const float* masses, global const float* speeds, global float* momenta, uint n) {
  const uint i = get_global_id(0);
  if (i < n) momenta[i] = masses[i] * speeds[i];
}

// tuned, on a GPU: separate arrays also let one 16-byte access take a field of four particles.
kernel void in_quads(global const float* restrict masses, global const float* restrict speeds,
                     global float* restrict momenta, uint n) {
  const uint i = get_global_id(0);
  if (i < n / 4) {
    ((global float4*)momenta)[i] = ((global const float4*)masses)[i] * ((global const float4*)speeds)[i];
  }
  if (i < n % 4) momenta[n - 1 - i] = masses[n - 1 - i] * speeds[n - 1 - i];
}

// tuned, on a CPU: a whole cache line of each field at once, and streaming stores.
kernel void in_lines(global const float* restrict masses, global const float* restrict speeds,
                     global float* restrict momenta, uint n) {
  const size_t end = share_end(n / LINE);
  for (size_t line = share_begin(n / LINE); line < end; ++line) {
    store_line(((global const float16*)masses)[line] * ((global const float16*)speeds)[line],
               momenta + line * LINE);
  }
  if (get_global_id(0) > 0) return;
  for (uint i = n / LINE * LINE; i < n; ++i) momenta[i] = masses[i] * speeds[i];
}

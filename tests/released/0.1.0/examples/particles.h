#pragma once

typedef float real;

typedef struct {
  float4 position;
  float4 velocity;
  int bounces;
} Particle;

typedef struct {
  real step;
  real ground;
} World;

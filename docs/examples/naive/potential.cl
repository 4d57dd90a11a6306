// Of each body, in the field of all others.
kernel void potential(global const float4* bodies, global float* out, int n) {
  int i = get_global_id(0);
  out[i] = 0;
  for (int j = 0; j < n; j++) {
    float x = bodies[j].x - bodies[i].x;
    float y = bodies[j].y - bodies[i].y;
    float z = bodies[j].z - bodies[i].z;
    out[i] += bodies[j].w / sqrt(x * x + y * y + z * z + 0.01);
  }
}

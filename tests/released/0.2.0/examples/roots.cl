// Each node of a forest takes its grandparent for its parent, which halves its way to the root.
__kernel void jump(__global const int* parent, __global int* next, __global int* changed) {
  const int node = get_global_id(0);
  next[node] = parent[parent[node]];
  if (next[node] != parent[node]) atomic_or(changed, 1);
}

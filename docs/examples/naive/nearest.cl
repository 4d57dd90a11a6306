// For each point, the squared distance to the nearest centre.
kernel void nearest(global const float* xs, global const float* ys, global const float* centres,
                    global float* distances, int count) {
  int i = get_global_id(0);
  float least = INFINITY;
  for (int c = 0; c < count; c++) {
    least = min(least, pow(xs[i] - centres[2 * c], 2) + pow(ys[i] - centres[2 * c + 1], 2));
  }
  distances[i] = least;
}

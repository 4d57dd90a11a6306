// Of each 5 x 5 square, by insertion sort. The input has a border of four pixels.
kernel void median(global const float* in, global float* out, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float sorted[25];
  for (int k = 0; k < 25; k++) {
    float value = in[(y + k / 5) * (n + 4) + x + k % 5];
    int place = k;
    for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
    sorted[place] = value;
  }
  out[y * n + x] = sorted[12];
}

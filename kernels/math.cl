// FUNCTION is a built-in such as exp or native_exp, or one of these two.
float quotient(float x) { return 3.0f / x; }
float native_quotient(float x) { return native_divide(3.0f, x); }

// Writes one value of the function, which shows its error, and the sum of many, which makes the function
// outweigh the memory traffic. Each call has another argument, so none can be left out.
kernel void evaluate(global const float* in, global float* values, global float* sums, uint n, uint calls,
                     float spacing) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  float x = in[i];
  float sum = FUNCTION(x);
  values[i] = sum;
  for (uint call = 1; call < calls; ++call) {
    x += spacing;
    sum += FUNCTION(x);
  }
  sums[i] = sum;
}

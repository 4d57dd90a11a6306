__kernel void blur_rows(__read_only image2d_t in, __write_only image2d_t out, sampler_t sampler) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const int2 step = (int2)(1, 0);
  const float4 sides = read_imagef(in, sampler, at - step) + read_imagef(in, sampler, at + step);
  write_imagef(out, at, (sides + read_imagef(in, sampler, at)) / 3.0f);
}

#include "source/probes.h"

namespace clgauge::source {

void Arithmetic::Add(const Arithmetic& other, double times) {
  f16 += times * other.f16;
  f32 += times * other.f32;
  f64 += times * other.f64;
  integer += times * other.integer;
  divisions += times * other.divisions;
}

}  // namespace clgauge::source

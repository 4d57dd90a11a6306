#include "analysis/diagnose/roofline.h"

namespace clgauge::analysis {

void Load::Add(const Load& other) {
  read_bytes += other.read_bytes;
  written_bytes += other.written_bytes;
  f32_flops += other.f32_flops;
  f64_flops += other.f64_flops;
}

Resource Load::MemoryResource() const {
  // Halfway between the shares of writes in read, triad, copy and write.
  const double written = written_bytes / bytes();
  if (written < 1. / 6) return Resource::kRead;
  if (written < 5. / 12) return Resource::kTriad;
  return written < 3. / 4 ? Resource::kCopy : Resource::kWrite;
}

Shares SharesOf(const Load& load, double seconds, const Roofs& roofs) {
  Shares shares;
  if (roofs.memory && load.bytes() > 0) shares.memory = load.bytes() / *roofs.memory / seconds;
  double least_seconds = 0;
  if (roofs.f32) least_seconds += load.f32_flops / *roofs.f32;
  if (roofs.f64) least_seconds += load.f64_flops / *roofs.f64;
  if (least_seconds > 0) shares.arithmetic = least_seconds / seconds;
  return shares;
}

}  // namespace clgauge::analysis

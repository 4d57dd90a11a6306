#include "counts/counts.h"

#include <algorithm>

namespace clgauge::analysis {

double KernelCounts::Bytes() const {
  double bytes = 0;
  for (const auto& [name, traffic] : buffers) bytes += traffic.read_bytes + traffic.written_bytes;
  return bytes;
}

source::Arithmetic KernelCounts::TotalArithmetic() const {
  source::Arithmetic total;
  for (const LineCounts& line : lines) total.Add(line.arithmetic);
  return total;
}

const KernelCounts* Counts::Find(const std::string& kernel) const {
  const auto found = std::ranges::find(kernels, kernel, &KernelCounts::kernel);
  return found == kernels.end() ? nullptr : &*found;
}

}  // namespace clgauge::analysis

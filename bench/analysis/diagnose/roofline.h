#pragma once

#include <optional>

#include "model/case.h"
#include "model/measurement.h"

namespace clgauge::analysis {

// What a run asks of the device.
struct Load {
  double read_bytes = 0;  // distinct ones, of global memory
  double written_bytes = 0;
  double f32_flops = 0;  // with those in half precision
  double f64_flops = 0;

  double bytes() const { return read_bytes + written_bytes; }
  double flops() const { return f32_flops + f64_flops; }
  void Add(const Load& other);

  // The memory ceiling whose mix of reads and writes is nearest.
  Resource MemoryResource() const;
};

// The device's ceilings, in bytes or operations a second. One that is not needed is not measured.
struct Roofs {
  std::optional<double> memory;
  std::optional<double> f32;
  std::optional<double> f64;
};

// A run's place under the roofs: the share of its time that each of them would need.
struct Shares {
  std::optional<double> memory;
  std::optional<double> arithmetic;
};

Shares SharesOf(const Load& load, double seconds, const Roofs& roofs);

}  // namespace clgauge::analysis

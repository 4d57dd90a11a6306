#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "counts/counts.h"
#include "counts/warp_sample.h"
#include "source/probes.h"

namespace clgauge::analysis {

// Makes sense of the counters that one instrumented kernel has left.
class Readings {
 public:
  Readings(const source::Instrumented& kernel, const WarpSample& sample, std::span<const std::byte> counters,
           std::size_t segment_bytes);

  double WorkItems() const { return Executions(0); }  // the first block opens the kernel
  std::vector<LineCounts> Lines() const;
  std::vector<OutOfBounds> Strays() const;

 private:
  // In the sampled warps: the lanes that ran a block, and those that were there while it ran.
  struct Activity {
    double active = 0;
    double present = 0;
  };

  template <typename Value>
  const Value& At(std::size_t offset) const;
  const source::counters::BlockSample& BlockSample(std::size_t row, std::size_t block) const;
  const source::counters::SiteSample& SiteSample(std::size_t row, std::size_t site) const;

  double Executions(std::size_t block) const;
  double Passes(const WarpSample::Warp& warp, std::size_t block) const;
  Activity ActivityOf(std::size_t block) const;
  std::optional<Pattern> PatternOf(std::size_t site) const;
  std::optional<std::int64_t> Stride(std::size_t site, std::size_t dimension) const;
  std::optional<std::int64_t> LoopStride(std::size_t site) const;

  const source::Instrumented* kernel_;
  const WarpSample* sample_;
  std::span<const std::byte> counters_;
  source::counters::CounterLayout layout_;
  std::size_t segment_bytes_;
};

}  // namespace clgauge::analysis

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "counts/counts.h"
#include "counts/warp_sample.h"
#include "model/device.h"
#include "model/workload.h"
#include "source/probes.h"
#include "support/files.h"

namespace clgauge::analysis {

// Instrumented kernels, by the names of their program and of themselves.
using InstrumentedKernels = std::map<std::pair<std::string, std::string>, source::Instrumented>;

// A workload with those kernels in place of the plain ones, and the buffers that they count in.
class CountedRun {
 public:
  CountedRun(const Workload& plain, InstrumentedKernels kernels, const Device& device);

  const Workload& workload() const { return workload_; }  // it can run while this lives
  std::vector<std::string> BuffersToRead() const;

  Counts Read(const std::map<std::string, std::vector<std::byte>>& buffers) const;

 private:
  // The launches of one kernel that are timed, or those that are not.
  struct Series {
    const source::Instrumented* kernel = nullptr;
    std::vector<Launch> launches;
    std::string name;  // its buffers' names start with it
    WarpSample sample;
    std::uint64_t next_item = 1;
    std::map<std::string, std::size_t> totals;  // where the marks of each buffer are added up
  };

  // Where a buffer lies in the made-up address space.
  struct Placed {
    source::counters::Bounds bounds;
    std::string whole;  // its parent if it is a view, else itself
  };

  void PlaceBuffers();
  Series* SeriesOf(const Launch& launch);
  void AddSeriesBuffers(Series& series);
  void AddLaunch(Launch launch, Series& series);
  void AddTally(const std::string& buffer, Series& series);
  source::counters::Bounds BoundsOf(const Argument& argument) const;

  Workload workload_;
  InstrumentedKernels kernels_;
  Device device_;
  std::vector<Series> series_;
  std::map<std::string, Placed> placed_;
  std::uint64_t placed_bytes_ = 0;
  std::size_t totals_ = 0;
  ScratchDirectory scratch_;
};

}  // namespace clgauge::analysis

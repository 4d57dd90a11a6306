#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/workload.h"
#include "source/facts.h"
#include "source/probes.h"

namespace clgauge {
class Worker;
}
namespace clgauge::source {
class FrontEnd;
}

// What a workload's kernels do, counted on the device by running instrumented copies on the real data. Counts
// are sums over the timed launches of one run.
namespace clgauge::analysis {

// How the work-items that run in step, a warp, meet memory at one access. It comes from a sample of warps,
// and the figures are means for one request: one execution of the access by a warp.
struct Pattern {
  double lanes = 0;          // that take part
  double addresses = 0;      // distinct ones
  double used_bytes = 0;     // distinct ones
  double fetched_bytes = 0;  // in whole segments; as used_bytes outside global and constant memory
  // In local memory: the passes needed, over the fewest that so many bytes could take.
  double bank_passes = 1;
  double collisions = 1;  // the most lanes at one address
  // One over the chance that two accesses of different warps meet. Nothing if none did.
  std::optional<double> shared_addresses;
  // In bytes, the median: from a work-item to its next neighbour in each dimension, and from one execution
  // to the same work-item's next. Nothing where there is no such pair.
  std::array<std::optional<std::int64_t>, 3> strides;
  std::optional<std::int64_t> loop_stride;
};

// Private memory appears only where the index is no constant.
struct AccessCounts {
  source::Site site;
  double executions = 0;           // by work-items
  std::optional<Pattern> pattern;  // nothing if no sampled work-item came here
};

struct LineCounts {
  source::Line line;
  double executions = 0;               // by work-items, of the part of the line that runs most
  std::optional<double> active_share;  // of a warp's lanes, when the warp runs the line; from the sample
  source::Arithmetic arithmetic;
  std::map<std::string, double> built_ins;  // calls, by name
  std::vector<AccessCounts> accesses;
};

// Distinct bytes within each launch.
struct BufferTraffic {
  double read_bytes = 0;
  double written_bytes = 0;
};

struct KernelCounts {
  std::string kernel;
  std::string program;  // as in Launch
  double work_items = 0;
  std::map<std::string, BufferTraffic> buffers;
  std::vector<LineCounts> lines;  // in order; with those of the functions that it calls

  double Bytes() const;  // read plus written
  source::Arithmetic TotalArithmetic() const;
};

// Accesses at one place that left their buffer or array. They were held back: reads gave 0.
struct OutOfBounds {
  std::string kernel;
  source::Site site;
  double count = 0;
  // One of them.
  std::array<std::size_t, 3> global_id{};
  std::string buffer;  // the parameter or the array; empty if the pointer's origin is not known
  std::optional<std::int64_t> offset;  // in bytes from its start
  std::size_t buffer_bytes = 0;
};

// What the counts leave out.
struct Omission {
  std::string kernel;                // empty for all
  std::optional<source::Line> line;  // nothing if the whole kernel has no counts
  std::string reason;
};

struct Counts {
  std::size_t warp_lanes = 0;
  std::size_t segment_bytes = 0;
  std::vector<KernelCounts> kernels;       // those with a timed launch, in the order of the first
  std::vector<OutOfBounds> out_of_bounds;  // in any launch
  std::vector<Omission> omissions;

  const KernelCounts* Find(const std::string& kernel) const;  // null if it has no counts
};

// Runs the workload once, without its checks. If it is a single launch, only one work-group in `every` runs,
// and the counts are scaled to the whole.
Counts Count(Worker& worker, source::FrontEnd& front_end, const Workload& workload, std::size_t every = 1);

}  // namespace clgauge::analysis

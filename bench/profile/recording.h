#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "layer/format/log.h"
#include "profile/invocation.h"
#include "profile/time_split.h"

namespace clgauge::profile {

struct Request {
  Invocation program;
  bool traces = false;
  bool compares_transfers = false;  // to find repeated uploads and round trips, which slows those down
  Environment environment;          // that of a CaptureFolder or a Substitution
};

struct RecordedProcess {
  int id = 0;
  std::string program;
  std::vector<layer::LoggedDevice> devices;
  std::vector<Tally> tallies;
  Nanoseconds in_kernels = 0;  // in which any ran
  std::vector<layer::Span> spans;
  std::uint64_t spans_left_out = 0;
};

// All that was logged of one run. Its times count from the run's start.
struct Recording : Outcome {
  Nanoseconds wall = 0;
  std::vector<RecordedProcess> processes;  // those that called OpenCL
  std::size_t lost_processes = 0;          // those whose log found no room, or is damaged
  std::unique_ptr<Timeline> timeline = std::make_unique<Timeline>();
  Loading loading;
};

// Runs the program with the layer. Throws UsageError if it cannot be started.
Recording Record(const Request& request);

}  // namespace clgauge::profile

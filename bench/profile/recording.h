#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "profile/layer/log_format.h"
#include "profile/loading.h"
#include "support/process.h"

namespace clgauge::profile {

struct Request {
  std::vector<std::string> words;  // the program and its arguments
  bool traces = false;
  std::filesystem::path snapshot_folder;  // where the layer saves launches; empty for no capture
  std::vector<std::string> only;          // the kernels to capture; empty for all
};

struct RecordedProcess {
  int id = 0;
  std::string program;
  std::vector<LoggedDevice> devices;
  std::vector<Tally> tallies;
  std::vector<Span> spans;
  std::uint64_t spans_left_out = 0;
};

// All that was logged of one run. Its times count from the run's start.
struct Recording {
  Exit exit;
  Nanoseconds wall = 0;
  std::vector<RecordedProcess> processes;  // those that called OpenCL
  std::size_t lost_processes = 0;          // those whose log found no room, or is damaged
  std::unique_ptr<Timeline> timeline = std::make_unique<Timeline>();
  Loading loading;
};

// Runs the program in the foreground, with the layer. Throws UsageError if it cannot be started.
Recording Record(const Request& request);

}  // namespace clgauge::profile

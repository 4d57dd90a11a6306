#include "profile/recording.h"

#include <set>
#include <utility>

#include "profile/driver_watch.h"
#include "profile/log_reader.h"
#include "support/files.h"

namespace clgauge::profile {

Recording Record(const Request& request) {
  const ScratchDirectory logs;
  const Launcher launcher(request.program);
  Environment instructions = request.environment;
  instructions.insert({{layer::kLogFolderVariable, logs.path()},
                       {layer::kTraceVariable, request.traces ? "1" : ""},
                       {layer::kCompareVariable, request.compares_transfers ? "1" : ""},
                       {layer::kStopVariable, request.program.stop_after_seconds != kNoTimeout ? "1" : ""},
                       {layer::kCaptureFolderVariable, ""}});

  DriverWatch watch;
  const Nanoseconds origin = layer::Now();
  instructions[layer::kOriginVariable] = std::to_string(origin);
  Recording recording{launcher.Run(std::move(instructions)), layer::Now() - origin};
  recording.loading = launcher.loading();

  std::set<Nanoseconds> openings;
  for (const Nanoseconds moment : watch.Stop()) openings.insert(moment - origin);
  ReadLogs(logs.path(), std::move(openings), recording);
  return recording;
}

}  // namespace clgauge::profile

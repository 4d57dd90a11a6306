#include "profile/recording.h"

#include <set>
#include <utility>

#include "profile/driver_watch.h"
#include "profile/log_reader.h"
#include "support/files.h"
#include "support/text.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;

Environment Instructions(const Request& request, const fs::path& logs) {
  Environment environment{{kLogFolderVariable, logs},
                          {kTraceVariable, request.traces ? "1" : ""},
                          {kCaptureFolderVariable, request.snapshot_folder},
                          {kOnlyVariable, Join(request.only, ",")}};
  if (!request.snapshot_folder.empty()) {
    // These libraries keep binaries between runs, and a binary has no source to capture.
    environment.insert({{"PYOPENCL_NO_CACHE", "1"}, {"OPENCV_OPENCL_CACHE_ENABLE", "0"}});
  }
  return environment;
}

}  // namespace

Recording Record(const Request& request) {
  const ScratchDirectory logs;
  const ScratchDirectory links;
  Recording recording{.loading = ArrangeLoading(FindProgram(request.words.at(0)), links.path())};
  Command command{.words = request.words, .environment = Instructions(request, logs.path())};
  command.environment.insert(recording.loading.environment.begin(), recording.loading.environment.end());

  DriverWatch watch;
  const Nanoseconds origin = Now();
  command.environment[kOriginVariable] = std::to_string(origin);
  recording.exit = RunInForeground(command);
  recording.wall = Now() - origin;

  std::set<Nanoseconds> openings;
  for (const Nanoseconds moment : watch.Stop()) openings.insert(moment - origin);
  ReadLogs(logs.path(), std::move(openings), recording);
  return recording;
}

}  // namespace clgauge::profile

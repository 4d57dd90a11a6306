// A libFuzzer target: whatever a profiled program's stray writes do to its log and to the record of a
// captured launch, each is either left out, or can be reported and described. Those files are far larger than
// a useful input, so the input is the list of writes.
#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "description/writer.h"
#include "output/profile/report.h"
#include "output/profile/result.h"
#include "output/profile/trace.h"
#include "profile/log_reader.h"
#include "profile/saved_launch.h"
#include "results/read.h"
#include "results/write.h"
#include "support/channel.h"
#include "support/files.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;
using namespace layer;  // NOLINT(google-build-using-namespace): this writes all of its records

constexpr Nanoseconds kWall = 1'000'000'000;

struct LogFile {
  Log log;
  std::array<Span, 2> spans;
};

std::unique_ptr<LogFile> SoundLog() {
  auto file = std::make_unique<LogFile>();
  Log& log = file->log;
  log.devices[log.device_count++].name = decltype(LoggedDevice::name)("card");
  for (const Operation operation :
       {Operation::kLaunch, Operation::kUpload, Operation::kDownload, Operation::kRebuild}) {
    log.tallies[log.tally_count++] = {.operation = operation,
                                      .magnitude = 24,
                                      .kernel = KernelName("k"),
                                      .calls = 100,
                                      .bytes = 1 << 30,
                                      .timed = 10,
                                      .represented = 100,
                                      .on_device = kWall / 4};
  }
  log.timeline.Add(Activity::kKernel, 0, kWall / 4);
  log.timeline.Add(Activity::kTransfer, kWall / 2, kWall);
  file->spans = {Span{.begin = 10, .end = 20}, Span{.begin = 15, .end = 30, .is_on_device = 1}};
  log.span_count = file->spans.size();
  return file;
}

// Of a kernel with a buffer and an int.
LaunchRecord SoundLaunch() {
  return {.global = {4},
          .arguments = {{.kind = ArgumentRecord::Kind::kMemory, .bytes = 16}, {.bytes = 4, .value = "1234"}},
          .memories = {{.bytes = 16, .has_changed = true}}};
}

template <typename T>
std::span<char> BytesAt(T* first, std::size_t size = sizeof(T)) {
  return {reinterpret_cast<char*>(first), size};
}

// Each write takes four bytes of the input: the part, two of the place in it, and the value.
void Damage(LogFile& file, LaunchStatistics& statistics, LaunchRecord& launch,
            std::span<const std::uint8_t> input) {
  Log& log = file.log;
  const std::array parts{BytesAt(&log, offsetof(Log, devices) + sizeof(LoggedDevice)),
                         BytesAt(log.tallies.data(), 4 * sizeof(Tally)),
                         BytesAt(&log.timeline, 4 * sizeof(Timeline::Slice)),
                         BytesAt(&file.spans),
                         BytesAt(&statistics),
                         BytesAt(launch.global.data()),
                         BytesAt(&launch.arguments[0].bytes),
                         BytesAt(&launch.arguments[0].memory),
                         BytesAt(&launch.arguments[0].offset),
                         BytesAt(launch.memories.data(), offsetof(MemoryRecord, has_changed))};
  for (; input.size() >= 4; input = input.subspan(4)) {
    const std::span<char> part = parts[input[0] % parts.size()];
    part[(std::size_t{input[1]} << 8 | input[2]) % part.size()] = static_cast<char>(input[3]);
  }
}

template <typename T>
void Save(const fs::path& file, const T& record) {
  ReplaceFile(file, std::string_view(reinterpret_cast<const char*>(&record), sizeof record));
}

void DigestLog(const LogFile& file) {
  static const ScratchDirectory logs;
  Save(logs.path() / "log", file);
  Recording recording{.wall = kWall};
  ReadLogs(logs.path(), {}, recording);
  const Profile profile = Summarise(recording);
  const std::vector<Bottleneck> findings = Find(profile, [](const Device&) {
    return std::optional(PinnedRates{50e9, 50e9});
  });
  ProfileReport(profile, findings, {"app"});
  results::ParseDocument(results::ToJson(ProfileResult(profile, findings)), "output");
  TraceJson(recording);
}

void DigestLaunch(const LaunchStatistics& statistics, const LaunchRecord& launch) {
  static const ScratchDirectory snapshots;
  const fs::path folder = snapshots.path() / "kernel";
  const std::string source = "kernel void k(global int* a, int n) {}";
  if (fs::create_directories(folder / "0")) {
    ReplaceFile(folder / kKernelFile, Encode(KernelRecord{.name = "k", .recipe = {.source = source}}));
    for (const std::string& name : {FileBefore(0), FileAfter(0)})
      ReplaceFile(folder / "0" / name, std::string(16, 'x'));
  }
  Save(folder / kStatisticsFile, statistics);
  ReplaceFile(folder / "0" / kLaunchFile, Encode(launch));
  for (const SavedKernel& saved : ReadSavedKernels(snapshots.path())) {
    try {
      const Program program{.files = {"k.cl"}, .texts = {{"k.cl", source}}};
      DescribeCaptured("k", Resolve(saved.launches.at(0), "k", program, nullptr), nullptr);
    } catch (const std::exception&) {
      // CaptureFolder names the kernel with the reason, and goes on.
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::unique_ptr<LogFile> file = SoundLog();
  LaunchRecord launch = SoundLaunch();
  LaunchStatistics statistics{.launches = 1};
  Damage(*file, statistics, launch, {data, size});
  DigestLog(*file);
  DigestLaunch(statistics, launch);
  return 0;
}

}  // namespace clgauge::profile

#include "output/profile/trace.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "support/json_writer.h"
#include "support/text.h"

namespace clgauge {
namespace {

using layer::Span;
using profile::Nanoseconds;
using profile::RecordedProcess;

std::string NameOf(const Span& span, const profile::Tally& tally) {
  constexpr std::array<const char*, layer::kOperations> kNames{"set up",
                                                               "program",
                                                               "",
                                                               "build",
                                                               "build again",
                                                               "create kernel",
                                                               "create kernel again",
                                                               "",
                                                               "allocate",
                                                               "allocate again",
                                                               "release",
                                                               "release",
                                                               "launch",
                                                               "upload",
                                                               "download",
                                                               "copy or fill",
                                                               "map or unmap",
                                                               "other command",
                                                               "wait or flush",
                                                               "",
                                                               "clgauge"};
  if (tally.operation != profile::Operation::kLaunch)
    return kNames.at(static_cast<std::size_t>(tally.operation));
  return (span.is_on_device ? "" : "launch ") + OneLine(tally.kernel.view());
}

class ProcessTrace {
 public:
  ProcessTrace(JsonWriter& json, const RecordedProcess& process) : json_(json), process_(process) {}

  void Write() {
    WriteName("process_name", 0, process_.program);
    std::vector<Span> spans = process_.spans;
    std::ranges::stable_sort(spans, {}, &Span::begin);
    for (const Span& span : spans) spans_of_command_[span.command] += 1;
    for (const Span& span : spans) {
      const int track = TrackFor(span);
      WriteSpan(span, track);
      if (span.command != 0 && spans_of_command_[span.command] == 2) WriteFlow(span, track);
    }
  }

 private:
  struct Lane {
    int track = 0;
    Nanoseconds free_from = 0;
  };

  // Slices on one track must not overlap, so commands that do are put on further lanes.
  int TrackFor(const Span& span) {
    std::vector<Lane>& lanes = lanes_[{span.is_on_device, span.track}];
    auto lane = std::ranges::find_if(lanes, [&](const Lane& one) { return one.free_from <= span.begin; });
    if (lane == lanes.end()) {
      lane = lanes.insert(lane, {++tracks_});
      WriteName("thread_name", lane->track,
                fmt::format("{} {}", span.is_on_device ? "queue" : "thread", span.track));
    }
    lane->free_from = span.end;
    return lane->track;
  }

  void WriteHead(const std::string& name, std::string_view phase, int track) {
    json_.Field("name", name);
    json_.Field("ph", phase);
    json_.Field("pid", process_.id);
    json_.Field("tid", track);
  }

  void WriteName(const char* kind, int track, const std::string& name) {
    json_.Object([&] {
      WriteHead(kind, "M", track);
      json_.Key("args").Object([&] { json_.Field("name", name); });
    });
  }

  void WriteSpan(const Span& span, int track) {
    json_.Object([&] {
      WriteHead(NameOf(span, process_.tallies[span.tally]), "X", track);
      json_.Field("cat", std::string_view(span.is_on_device ? "device" : "host"));
      json_.Field("ts", static_cast<double>(span.begin) / 1000);
      json_.Field("dur", (static_cast<double>(span.end) - static_cast<double>(span.begin)) / 1000);
      if (span.size[0] > 0) json_.Key("args").Object([&] { WriteSizes(span); });
    });
  }

  void WriteSizes(const Span& span) {
    if (process_.tallies[span.tally].operation != profile::Operation::kLaunch)
      return json_.Field("bytes", span.size[0]);
    const auto dimensions = static_cast<std::size_t>(std::ranges::find(span.size, 0U) - span.size.begin());
    json_.Field("global", fmt::format("{}", fmt::join(std::span(span.size).first(dimensions), "x")));
    if (span.local[0] > 0)
      json_.Field("local", fmt::format("{}", fmt::join(std::span(span.local).first(dimensions), "x")));
  }

  // One end of the arrow from a call to its command. It binds to the slice around it.
  void WriteFlow(const Span& span, int track) {
    json_.Object([&] {
      WriteHead("enqueue", span.is_on_device ? "f" : "s", track);
      json_.Field("cat", std::string_view("enqueue"));
      json_.Field("id", fmt::format("0x{:x}{:08x}", process_.id, span.command));
      json_.Field("ts", static_cast<double>(span.begin) / 1000);
      if (span.is_on_device) json_.Field("bp", std::string_view("e"));
    });
  }

  JsonWriter& json_;
  const RecordedProcess& process_;
  std::map<std::pair<bool, std::uint32_t>, std::vector<Lane>> lanes_;
  std::map<std::uint32_t, int> spans_of_command_;
  int tracks_ = 0;
};

}  // namespace

std::string TraceJson(const profile::Recording& recording) {
  JsonWriter json(JsonWriter::Layout::kOneLine);
  json.Object([&] {
    json.Key("traceEvents").Array([&] {
      for (const RecordedProcess& process : recording.processes) ProcessTrace(json, process).Write();
    });
  });
  return json.Text();
}

}  // namespace clgauge

#include <algorithm>
#include <map>
#include <string_view>

#include "output/tuning/tuning.h"
#include "support/json_writer.h"

namespace clgauge::output {
namespace {

using analysis::Tuning;

void WriteKnobs(const Tuning& tuning, JsonWriter& json) {
  json.Object([&] {
    for (const Tuning::Axis& axis : tuning.axes) {
      if (!axis.is_knob) continue;
      const AxisValue& value = tuning.point.At(axis.name);
      value.is_word() ? json.Field(axis.name, axis.values[axis.chosen])
                      : json.Field(axis.name, value.Number());
    }
  });
}

void WriteSearch(const Tuning& tuning, JsonWriter& json) {
  using Kind = RowError::Kind;
  static const std::map<Tuning::Ending, std::string_view> endings{
      {Tuning::Ending::kConverged, "converged"},
      {Tuning::Ending::kOutOfTime, "budget"},
      {Tuning::Ending::kInterrupted, "interrupted"}};
  static const std::map<Kind, std::string_view> failures{
      {Kind::kUnsupported, "launch"}, {Kind::kBuildFailure, "build"}, {Kind::kWrongResult, "result"},
      {Kind::kCrash, "crash"},        {Kind::kTimeout, "timeout"},    {Kind::kOther, "other"}};
  json.Object([&] {
    json.Field("ending", endings.at(tuning.ending));
    json.Field("seconds", tuning.seconds);
    json.Field("timed", tuning.candidates.size());
    json.Key("failed").Object([&] {
      for (const auto& failure : failures) {
        json.Field(failure.second,
                   std::ranges::count(tuning.failures, failure.first,
                                      [](const Tuning::Failure& one) { return one.error.kind; }));
      }
    });
  });
}

}  // namespace

void WriteChanges(const std::vector<analysis::Cure>& changes, JsonWriter& json) {
  json.Array([&] {
    for (const analysis::Cure& change : changes) {
      json.Object([&] {
        json.Field("id", change.cause);
        json.Field("kernel", change.kernel);
        json.Field("text", change.summary);
        json.Field("speedup", change.speedup);
        json.Field("assumes", change.assumes);
      });
    }
  });
}

std::string TuningJson(const Tuning& tuning, const TunedFiles& files) {
  JsonWriter json;
  json.Object([&] {
    json.Field("name", tuning.name);
    json.Field("device", tuning.device.name);
    json.Field("speedup", tuning.Speedup());
    json.Field("original_seconds", tuning.original_seconds);
    json.Field("tuned_seconds", tuning.original_seconds / tuning.Speedup());
    WriteKnobs(tuning, json.Key("knobs"));
    WriteChanges(tuning.changes, json.Key("changes"));
    WriteChanges(tuning.inexact, json.Key("inexact"));
    json.Field("host_changes", LaunchRules(tuning));
    WriteSearch(tuning, json.Key("search"));
    json.Field("description", files.description.string());
    json.Field("page", files.page.string());
  });
  return json.Text();
}

}  // namespace clgauge::output

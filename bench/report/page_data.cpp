#include "report/page_data.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "results/keys.h"
#include "results/row_name.h"
#include "support/json_writer.h"
#include "support/text.h"
#include "support/version.h"

namespace clgauge::report {
namespace {

using results::Row;
using results::RowName;

// Other projects' names: "BM_Sort<int>/random/64/threads:2" has the family BM_Sort, the variant
// "<int> random", and the axes arg and threads.
RowName Interpret(const std::string& name) {
  if (const std::optional<RowName> parsed = RowName::Parse(name)) return *parsed;
  const std::size_t family_end = std::min(name.find_first_of("/<"), name.size());
  RowName loose{.family = name.substr(0, family_end)};
  for (const std::string& part : Split(name.substr(family_end), '/')) {
    const std::size_t colon = part.find(':');
    if (part.empty() || part == "real_time" || part == "manual_time" || part == "process_time") continue;
    if (part.find_first_not_of("-0123456789") == std::string::npos) {
      loose.axes.emplace_back(loose.axes.empty() ? "arg" : fmt::format("arg{}", loose.axes.size() + 1), part);
    } else if (colon != std::string::npos && colon == part.rfind(':')) {
      loose.axes.emplace_back(part.substr(0, colon), part.substr(colon + 1));
    } else {
      loose.variant = Trim(loose.variant + ' ' + part);
    }
  }
  return loose;
}

// For each name, in the file's order: the entry that tells its outcome, with the time nearest the typical.
std::vector<const Row*> Representatives(const results::Document& document) {
  const tracking::Measurements measurements = tracking::Reduce(document);
  std::vector<const Row*> chosen;
  std::map<std::string_view, std::size_t> places;
  for (const Row& row : document.rows) {
    const auto times = measurements.rows.find(row.name);
    const bool is_time = row.aggregate.empty() || row.aggregate == "median" || row.aggregate == "mean";
    if (times == measurements.rows.end() || row.outcome != times->second.outcome || !is_time) continue;
    const auto [place, is_new] = places.emplace(row.name, chosen.size());
    const Row*& best = is_new ? chosen.emplace_back(&row) : chosen[place->second];
    const double typical = times->second.Typical().value_or(0);
    if (std::abs(row.real_seconds - typical) < std::abs(best->real_seconds - typical)) best = &row;
  }
  return chosen;
}

template <typename List, typename Write>
void WriteObjects(JsonWriter& json, const List& list, Write write_members) {
  json.Array([&] {
    for (const auto& element : list) json.Object([&] { write_members(element); });
  });
}

void WriteTexts(JsonWriter& json, const std::vector<std::string>& texts) {
  json.Array([&] {
    for (const std::string& text : texts) json.Value(text);
  });
}

void WriteFields(JsonWriter& json, const results::Fields& fields) {
  json.Object([&] {
    for (const auto& [key, value] : fields) {
      json.Key(key);
      std::visit([&](const auto& scalar) { json.Value(scalar); }, value);
    }
  });
}

void WriteRow(JsonWriter& json, const Row& row) {
  const RowName name = Interpret(row.name);
  json.Field("name", row.name);
  json.Field("family", name.family);
  json.Field("variant", name.variant);
  json.Key("axes").Array([&] {
    for (const auto& [axis, value] : name.axes) WriteTexts(json, {axis, value});
  });
  if (row.outcome == results::Outcome::kTimed) {
    json.Field("seconds", row.real_seconds);
  } else {
    json.Field(row.outcome == results::Outcome::kFailed ? "failed" : "skipped", row.message);
  }
  WriteFields(json.Key("fields"), row.fields);
}

void WriteRun(JsonWriter& json, const ShownRun& run) {
  json.Field("device", tracking::DeviceName(run.document.context));
  json.Field("file", run.file.filename().string());
  WriteFields(json.Key("context"), run.document.context);
  WriteObjects(json.Key("findings"), run.document.findings, [&](const results::Finding& finding) {
    json.Field("family", finding.family);
    json.Field("question", finding.question);
    json.Field("text", finding.text);
  });
  WriteObjects(json.Key("rows"), Representatives(run.document),
               [&](const Row* row) { WriteRow(json, *row); });
}

void WriteEvent(JsonWriter& json, const tracking::Series& series, const tracking::Event& event) {
  json.Field("run", event.run);
  json.Field("place", DescribePlace(series, event));
  WriteTexts(json.Key("notes"), Notes(series, event));
  WriteObjects(json.Key("changes"), event.changes, [&](const tracking::Change& change) {
    json.Field("track", change.track);
    json.Field("ratio", change.ratio);
    json.Field("size", tracking::DescribeRatio(change.ratio));
    json.Field("standing", Describe(change.standing));
  });
}

// Four digits are more than a chart shows, and keep a long history small.
double Rounded(double seconds) { return std::strtod(fmt::format("{:.4g}", seconds).c_str(), nullptr); }

void WriteHistory(JsonWriter& json, const tracking::History& history) {
  const tracking::Series& series = history.series;
  json.Field("device", series.device);
  json.Field("summary", Summarise(history));
  WriteObjects(json.Key("runs"), series.runs, [&](const tracking::StoredRun& run) {
    json.Field("name", run.Name());
    json.Field("subject", run.commit.subject);
    json.Field("date", run.context.Text(results::context_key::kDate));
  });
  WriteObjects(json.Key("tracks"), series.tracks, [&](const tracking::Track& track) {
    json.Field("name", track.name);
    json.Key("seconds").Array([&] {
      for (const double seconds : track.seconds) json.Value(Rounded(seconds));
    });
  });
  WriteObjects(json.Key("events"), history.events,
               [&](const auto& event) { WriteEvent(json, series, event); });
}

}  // namespace

std::string PageData(const Contents& contents) {
  JsonWriter json(JsonWriter::Layout::kOneLine);
  json.Object([&] {
    json.Field("version", DescribeVersion());
    WriteTexts(json.Key("phases"), {results::row_key::kPhases.begin(), results::row_key::kPhases.end()});
    WriteObjects(json.Key("runs"), contents.runs, [&](const ShownRun& run) { WriteRun(json, run); });
    WriteObjects(json.Key("histories"), contents.histories,
                 [&](const auto& one) { WriteHistory(json, one); });
    json.Field("left_out", contents.left_out.size());
  });
  return json.Text();
}

}  // namespace clgauge::report

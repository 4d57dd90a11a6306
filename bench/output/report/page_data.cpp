#include "report/page_data.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <map>

#include <fmt/format.h>

#include "output/tracking/comparison.h"
#include "output/tracking/next_command.h"
#include "output/tracking/wording.h"
#include "results/keys.h"
#include "results/row_name.h"
#include "stats/sample.h"
#include "support/json_writer.h"
#include "support/text.h"
#include "support/units.h"
#include "support/version.h"
#include "tracking/runs/row_names.h"

namespace clgauge::report {
namespace {

using results::Row;
using results::RowName;

bool IsNumber(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && std::isfinite(number);
}

// Other projects' names: "BM_Sort<int>/random/64/threads:2" has the family BM_Sort, the variant
// "<int> random", and the axes arg and threads.
RowName Interpret(const std::string& name) {
  if (const std::optional<RowName> parsed = RowName::Parse(name)) return *parsed;
  const std::size_t family_end = std::min(name.find_first_of("/<"), name.size());
  RowName loose{.family = name.substr(0, family_end)};
  for (const std::string& part : Split(name.substr(family_end), '/')) {
    const std::size_t colon = part.find(':');
    if (part.empty() || part == "real_time" || part == "manual_time" || part == "process_time") continue;
    if (IsNumber(part)) {
      loose.axes.emplace_back(loose.axes.empty() ? "arg" : fmt::format("arg{}", loose.axes.size() + 1), part);
    } else if (colon != std::string::npos && colon == part.rfind(':')) {
      loose.axes.emplace_back(part.substr(0, colon), part.substr(colon + 1));
    } else {
      loose.variant = Trim(loose.variant + ' ' + part);
    }
  }
  return loose;
}

struct ShownRow {
  std::string name;  // unlike the row's own, no other has it
  const Row* row = nullptr;
};

// How well an entry tells its benchmark's outcome. Zero if it does not.
int Rank(const Row& row) {
  if (row.outcome != results::Outcome::kTimed) return row.outcome == results::Outcome::kFailed ? 5 : 1;
  if (row.aggregate.empty()) return 4;
  if (row.aggregate == "median") return 3;
  return row.aggregate == "mean" ? 2 : 0;
}

// For each benchmark, in the file's order: a failure, or else its typical repetition.
std::vector<ShownRow> Representatives(const results::Document& document) {
  const std::vector<std::string> names = tracking::UniqueNames(document);
  std::vector<ShownRow> shown;
  std::map<std::string_view, std::vector<const Row*>> candidates;  // those of the highest rank
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Row& row = document.rows[i];
    if (Rank(row) == 0) continue;
    std::vector<const Row*>& rows = candidates[names[i]];
    if (rows.empty()) shown.push_back({names[i]});
    if (!rows.empty() && Rank(row) > Rank(*rows[0])) rows.clear();
    if (rows.empty() || Rank(row) == Rank(*rows[0])) rows.push_back(&row);
  }
  for (ShownRow& one : shown) {
    const std::vector<const Row*>& rows = candidates[one.name];
    std::vector<double> seconds(rows.size());
    std::ranges::transform(rows, seconds.begin(), &Row::real_seconds);
    one.row = rows[MedianIndex(seconds)];
  }
  return shown;
}

template <typename List, typename Write>
void WriteObjects(JsonWriter& json, const List& list, Write write_members) {
  json.Array([&] {
    for (const auto& element : list) json.Object([&] { write_members(element); });
  });
}

void WriteFields(JsonWriter& json, const results::Fields& fields) {
  json.Object([&] {
    for (const auto& [key, value] : fields) json.Field(key, value);
  });
}

// `against` is the row in a comparison with the first file, or null.
void WriteRow(JsonWriter& json, const ShownRow& shown, const tracking::RowComparison* against) {
  const Row& row = *shown.row;
  const RowName name = Interpret(row.name);
  json.Field("name", shown.name);
  json.Field("family", name.family);
  json.Field("variant", Trim(name.variant + shown.name.substr(row.name.size())));
  json.Key("axes").Array([&] {
    for (const auto& [axis, value] : name.axes) json.Value(std::vector{axis, value});
  });
  if (row.outcome == results::Outcome::kTimed) {
    json.Field("seconds", row.real_seconds);
  } else {
    json.Field(row.outcome == results::Outcome::kFailed ? "failed" : "skipped", row.message);
  }
  WriteFields(json.Key("fields"), row.fields);
  if (against == nullptr || !against->estimate) return;
  const bool has_changed =
      against->verdict == tracking::Verdict::kSlower || against->verdict == tracking::Verdict::kFaster;
  json.Field("verdict", has_changed ? FormatSpeedup(1 / against->estimate->Ratio())
                                    : std::string(output::NameOf(against->verdict)));
}

// What `compare` prints first: the headline, what else changed, and the table.
void WriteComparison(JsonWriter& json, const tracking::Comparison& comparison) {
  const output::Section result = output::ComparisonSections(comparison, false, "").front();
  json.Field("regression", comparison.HasRegression());
  std::vector<std::string> lines;
  for (const output::Passage& passage : result.passages) {
    if (passage.kind != output::Passage::Kind::kTable) lines.push_back(passage.text);
  }
  json.Field("lines", lines);
  const Table& table = result.passages.back().table;
  json.Key("headings").Array([&] {
    for (const Column& column : table.columns) json.Value(column.heading);
  });
  json.Key("rows").Array([&] {
    for (const std::vector<Cell>& row : table.rows) {
      json.Array([&] {
        for (const Cell& cell : row) json.Value(cell.text);
      });
    }
  });
}

void WriteRun(JsonWriter& json, const ShownRun& run, const tracking::Rules& rules) {
  std::map<std::string_view, const tracking::RowComparison*> verdicts;
  if (run.comparison) {
    json.Key("comparison").Object([&] { WriteComparison(json, *run.comparison); });
    for (const tracking::RowComparison& row : run.comparison->rows) verdicts[row.name] = &row;
  }
  WriteObjects(json.Key("lessons"), run.document.lessons, [&](const results::Lesson& lesson) {
    json.Field("family", lesson.family);
    json.Field("gain", lesson.gain);
    json.Field("advice", lesson.advice);
    json.Field("evidence", lesson.evidence);
  });
  json.Field("machine", run.machine);
  json.Field("commit", tracking::CommitOf(run.document.context));
  json.Field("device", tracking::DeviceName(run.document.context));
  json.Field("file", run.file.filename().string());
  WriteFields(json.Key("context"), run.document.context);
  WriteObjects(json.Key("findings"), run.document.findings, [&](const results::Finding& finding) {
    json.Field("family", finding.family);
    json.Field("question", finding.question);
    json.Field("text", finding.text);
    json.Field("id", finding.id);
    json.Field("seconds", finding.seconds);
  });
  WriteObjects(json.Key("rows"), Representatives(run.document), [&](const ShownRow& row) {
    const auto found = verdicts.find(rules.PresentName(row.name));
    WriteRow(json, row, found == verdicts.end() ? nullptr : found->second);
  });
}

void WriteChangePoint(JsonWriter& json, const tracking::History& history, const tracking::ChangePoint& point,
                      const tracking::Project& project) {
  json.Field("run", point.place.run);
  json.Field("from", point.place.is_gradual ? point.place.last_before : point.place.run - 1);
  json.Field("to", point.place.is_gradual ? point.place.first_after : point.place.run);
  json.Field("place", output::DescribePlace(history.series, point.place));
  json.Field("notes", output::Notes(point));
  json.Field("command", output::BisectCommand(history, point, project));
  WriteObjects(json.Key("changes"), point.changes, [&](const tracking::Shift& change) {
    json.Field("track", change.track);
    json.Field("name",
               change.track ? history.series.tracks[*change.track].name : output::DescribeMostRows(change));
    json.Field("ratio", change.ratio);
    json.Field("size", output::DescribeRatio(change.ratio));
    json.Field("status", output::NameOf(change.status));
    json.Field("repeat", change.is_repeat);
  });
}

void WriteRegression(JsonWriter& json, const tracking::Series& series,
                     const tracking::Regression& regression) {
  const std::optional<double> ratio = regression.Ratio();
  json.Field("track", regression.track);
  json.Field("ratio", ratio);
  json.Field("size", ratio ? output::DescribeRatio(*ratio) : "fails");
  const tracking::Track& track = series.tracks[regression.track];
  json.Field("detail",
             ratio ? fmt::format("{} → {}", output::FormatCost(track.metric, regression.seconds_before),
                                 output::FormatCost(track.metric, *regression.seconds_now))
                   : track.failure->message);
  json.Field("since", output::DescribePlace(series, regression.since));
  json.Field("ignored", regression.ignored);
}

// Four digits are more than a chart shows, and keep a long history small.
double Rounded(double seconds) { return std::strtod(fmt::format("{:.4g}", seconds).c_str(), nullptr); }

void WriteHistory(JsonWriter& json, const tracking::History& history, const tracking::Project& project) {
  const tracking::Series& series = history.series;
  json.Field("device", series.device);
  json.Field("summary", output::Summarise(history));
  WriteObjects(json.Key("runs"), series.runs, [&](const tracking::StoredRun& run) {
    json.Field("name", run.Name());
    json.Field("subject", run.commit.subject);
    json.Field("date", run.context.Text(results::context_key::kDate));
    json.Field("time", tracking::DateOf(run.context));
    json.Field("hash", run.commit.IsResolved() ? run.commit.hash : "");
  });
  WriteObjects(json.Key("tracks"), series.tracks, [&](const tracking::Track& track) {
    json.Field("name", track.name);
    json.Field("is_time", track.metric.IsTime());
    json.Field("runs", track.seconds.runs);
    json.Key("seconds").Array([&] {
      for (const double seconds : track.seconds.values) json.Value(Rounded(track.metric.ValueOf(seconds)));
    });
  });
  json.Field("missing", history.missing);
  WriteObjects(json.Key("suspects"), history.suspects, [&](const tracking::Suspect& suspect) {
    json.Field("track", suspect.track);
    json.Field("text", output::DescribeSuspect(suspect));
  });
  WriteObjects(json.Key("points"), history.change_points,
               [&](const auto& point) { WriteChangePoint(json, history, point, project); });
  WriteObjects(json.Key("regressions"), history.regressions,
               [&](const auto& regression) { WriteRegression(json, series, regression); });
}

bool HasCommits(const Contents& contents) {
  return std::ranges::any_of(contents.histories, [](const tracking::History& history) {
    return std::ranges::any_of(history.series.runs,
                               [](const tracking::StoredRun& run) { return run.commit.IsResolved(); });
  });
}

}  // namespace

std::string PageData(const Contents& contents) {
  JsonWriter json(JsonWriter::Layout::kOneLine);
  json.Object([&] {
    json.Field("version", DescribeVersion());
    json.Field("phases", std::vector(results::row_key::kPhases.begin(), results::row_key::kPhases.end()));
    WriteObjects(json.Key("runs"), contents.runs,
                 [&](const ShownRun& run) { WriteRun(json, run, contents.project.rules()); });
    WriteObjects(json.Key("histories"), contents.histories,
                 [&](const auto& one) { WriteHistory(json, one, contents.project); });
    const std::optional<tracking::Repository>& repository = contents.project.FindRepository();
    json.Field("commit_url", repository && HasCommits(contents) ? repository->CommitUrl() : "");
    json.Field("left_out", contents.left_out.size());
  });
  return json.Text();
}

}  // namespace clgauge::report

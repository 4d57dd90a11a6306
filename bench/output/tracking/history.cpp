#include "output/tracking/history.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <optional>

#include <fmt/format.h>

#include "output/tracking/comparison_data.h"
#include "output/tracking/next_command.h"
#include "output/tracking/wording.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace clgauge::output {
namespace {

using tracking::ChangePoint;
using tracking::History;
using tracking::Regression;
using tracking::Series;
using tracking::Shift;
using tracking::StoredRun;

constexpr std::ptrdiff_t kFirstRowsShown = 9;

std::string Sparkline(const stats::Curve& seconds, std::size_t run_count) {
  static constexpr std::array<std::string_view, 8> kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t widest = std::min<std::size_t>(24, TerminalWidth() / 6);
  std::vector<double> levels(std::min(widest, run_count));
  double low = HUGE_VAL;
  double high = 0;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const auto values = seconds.Between(i * run_count / levels.size(), (i + 1) * run_count / levels.size());
    levels[i] = values.empty() ? std::nan("") : stats::Level(values);
    low = std::fmin(low, levels[i]);
    high = std::fmax(high, levels[i]);
  }
  std::string line;
  for (const double level : levels) {
    const double height = high > low ? (level - low) / (high - low) : 0;
    line +=
        std::isnan(level) ? "·" : kBars[static_cast<std::size_t>(std::lround(height * (kBars.size() - 1)))];
  }
  return line;
}

// Unless `all_rows`, keeps the first few of a table's rows and the `last` ones, with a line for those
// between.
Passage Shortened(Table table, bool all_rows, std::ptrdiff_t last = 0) {
  const std::ptrdiff_t hidden = std::ssize(table.rows) - kFirstRowsShown - last;
  if (!all_rows && hidden > 1) {
    const auto gap = table.rows.erase(table.rows.begin() + kFirstRowsShown, table.rows.end() - last);
    table.rows.insert(gap, {Cell(fmt::format("({} more: see --all)", hidden), Style::kDim)});
  }
  return {.kind = Passage::Kind::kTable, .table = std::move(table)};
}

Table RegressionsTable(const History& history) {
  const Series& series = history.series;
  Table table{{{"row"},
               {"change", Align::kRight},
               {"before", Align::kRight},
               {"now", Align::kRight},
               {"history"},
               {"since"}}};
  for (const Regression& regression : history.regressions) {
    const tracking::Track& track = series.tracks[regression.track];
    const std::optional<double> ratio = regression.Ratio();
    const std::string message = ratio || track.failure->message.empty() ? "" : ": " + track.failure->message;
    table.rows.push_back(
        {track.name + (regression.ignored ? " (ignored)" : ""),
         {ratio ? DescribeRatio(*ratio) : "fails", regression.ignored ? Style::kDim : Style::kBad},
         FormatCost(track.metric, regression.seconds_before),
         ratio ? FormatCost(track.metric, *regression.seconds_now) : "",
         Sparkline(track.seconds, series.runs.size()),
         DescribePlace(series, regression.since) + message});
  }
  return table;
}

Table SuspectsTable(const History& history) {
  Table table{{{"row"}, {"change"}}};
  for (const tracking::Suspect& suspect : history.suspects)
    table.rows.push_back(
        {history.series.tracks[suspect.track].name, {DescribeSuspect(suspect), Style::kDoubtful}});
  return table;
}

Table MissingTable(const History& history) {
  Table table{{{"row"}, {"last timed in"}}};
  for (const std::size_t index : history.missing) {
    const tracking::Track& track = history.series.tracks[index];
    table.rows.push_back({track.name, history.series.runs[track.seconds.runs.back()].Name()});
  }
  return table;
}

std::vector<Cell> Cells(const Series& series, const Shift& change) {
  const Style colour = change.ratio > 1 ? Style::kBad : Style::kGood;
  const Style style = change.status == tracking::ShiftStatus::kStands ? colour : Style::kDim;
  const Cell size(DescribeRatio(change.ratio), style);
  const Cell status(std::string(NameOf(change.status)), style);
  if (!change.track) return {DescribeMostRows(change), size, status};
  std::vector<std::string> keys;
  for (const auto& [key, difference] : change.setup) keys.push_back(SetupName(key));
  const tracking::Track& track = series.tracks[*change.track];
  return {track.name,
          size,
          status,
          FormatCost(track.metric, *change.seconds_before),
          FormatCost(track.metric, *change.seconds_after),
          Join(keys, ", ")};
}

Table ChangesTable(const Series& series, const std::vector<const Shift*>& changes) {
  Table table{{{"row"}, {"change", Align::kRight}, {"now"}}};
  if (changes.back()->track)
    table.columns.insert(table.columns.end(), {{"before", Align::kRight}, {"after", Align::kRight}});
  if (std::ranges::any_of(changes, [](const Shift* change) { return !change->setup.empty(); })) {
    table.columns.push_back({"also changed"});
  }
  for (const Shift* change : changes)
    table.rows.emplace_back(Cells(series, *change)).resize(table.columns.size());
  return table;
}

Section SectionOf(const History& history, const ChangePoint& point, const tracking::Project& project,
                  bool all_rows) {
  constexpr std::ptrdiff_t kLastRowsShown = 3;  // the largest gains
  Section section{
      DescribePlace(history.series, point.place),
      {Shortened(ChangesTable(history.series, ReportedChanges(point)), all_rows, kLastRowsShown)}};
  for (const std::string& note : Notes(point)) section.passages.push_back(Statement(note));
  if (const std::string command = OneLine(BisectCommand(history, point, project)); !command.empty())
    section.passages.insert(section.passages.end(),
                            {Paragraph("To find the commit:"), {Passage::Kind::kCode, command}});
  return section;
}

std::vector<Section> SectionsOf(const History& history, const tracking::Project& project, bool all_rows) {
  std::vector<Section> sections{
      {.passages = {Statement(history.series.device, Style::kBold), Statement(Summarise(history))}}};
  if (!history.regressions.empty())
    sections.push_back({"Still standing", {Shortened(RegressionsTable(history), all_rows)}});
  if (!history.suspects.empty())
    sections.push_back({"Too recent to tell from a spike", {Shortened(SuspectsTable(history), all_rows)}});
  if (!history.missing.empty()) {
    sections.push_back(
        {"No longer run",
         {Shortened(MissingTable(history), all_rows),
          Paragraph(history.has_lost_most_rows
                        ? "If they were removed on purpose, give --allow-removed."
                        : "To follow a row that was renamed, name it under [renamed] in clgauge.toml.")}});
  }
  for (const ChangePoint& point : history.change_points) {
    if (!ReportedChanges(point).empty()) sections.push_back(SectionOf(history, point, project, all_rows));
  }
  return sections;
}

void WriteRun(JsonWriter& json, const StoredRun& run) {
  json.Field("file", run.file.string());
  json.Field("commit", run.commit.hash.empty() ? std::nullopt : std::optional(run.commit.hash));
  json.Field("dirty", run.dirty);
}

void WritePlace(JsonWriter& json, const Series& series, const tracking::Place& place) {
  json.Field("device", series.device);
  WriteRun(json, series.runs[place.run]);
  json.Key("after").Object([&] { WriteRun(json, series.runs[place.last_before]); });
  json.Key("by").Object([&] { WriteRun(json, series.runs[place.first_after]); });
  json.Field("gradual", place.is_gradual);
}

void WriteRegressions(JsonWriter& json, const History& history) {
  for (const Regression& regression : history.regressions) {
    const tracking::Track& track = history.series.tracks[regression.track];
    json.Object([&] {
      json.Field("name", track.name);
      json.Field("ratio", regression.Ratio());
      json.Field("old", ValueOf(track.metric, regression.seconds_before));
      json.Field("new", ValueOf(track.metric, regression.seconds_now));
      json.Field("failure", regression.seconds_now ? std::nullopt : std::optional(track.failure->message));
      json.Field("ignored", regression.ignored);
      WritePlace(json, history.series, regression.since);
    });
  }
}

void WriteChange(JsonWriter& json, const Series& series, const ChangePoint& point, const Shift& change) {
  json.Field("name", change.track ? std::optional(series.tracks[*change.track].name) : std::nullopt);
  json.Field("ratio", change.ratio);
  const tracking::Metric metric = change.track ? series.tracks[*change.track].metric : tracking::Metric();
  json.Field("old", ValueOf(metric, change.seconds_before));
  json.Field("new", ValueOf(metric, change.seconds_after));
  json.Field("standing", NameOf(change.status));
  WritePlace(json, series, point.place);
  json.Field("also_on", change.also_on);
  tracking::Differences changed = point.context;
  changed.insert(change.setup.begin(), change.setup.end());
  WriteChanged(json, changed);
}

void WriteChanges(JsonWriter& json, const History& history) {
  for (const ChangePoint& point : history.change_points) {
    for (const Shift* change : ReportedChanges(point)) {
      json.Object([&] { WriteChange(json, history.series, point, *change); });
    }
  }
}

void WriteSeries(JsonWriter& json, const History& history) {
  const Series& series = history.series;
  json.Field("device", series.device);
  json.Field("summary", Summarise(history));
  json.Field("latest_empty_runs", series.latest_empty_runs);
  json.Field("lost_most_rows", history.has_lost_most_rows);
  json.Key("missing").Array([&] {
    for (const std::size_t track : history.missing) json.Value(series.tracks[track].name);
  });
  json.Key("suspects").Array([&] {
    for (const tracking::Suspect& suspect : history.suspects) {
      json.Object([&] {
        json.Field("name", series.tracks[suspect.track].name);
        json.Field("ratio", suspect.ratio);
        json.Field("runs", suspect.run_count);
      });
    }
  });
}

std::string Json(const std::vector<History>& histories, const std::vector<std::string>& left_out) {
  JsonWriter json;
  json.Object([&] {
    json.Key("regressions").Array([&] {
      for (const History& history : histories) WriteRegressions(json, history);
    });
    json.Key("changes").Array([&] {
      for (const History& history : histories) WriteChanges(json, history);
    });
    json.Key("series").Array([&] {
      for (const History& history : histories) json.Object([&] { WriteSeries(json, history); });
    });
    json.Field("left_out", left_out);
  });
  return json.Text();
}

}  // namespace

std::string HistoriesText(const std::vector<History>& histories, const std::vector<std::string>& left_out,
                          const tracking::Project& project, const Presentation& presentation) {
  if (presentation.format == Format::kJson) return Json(histories, left_out);
  std::vector<Section> sections;
  for (const History& history : histories)
    std::ranges::move(SectionsOf(history, project, presentation.all_rows), std::back_inserter(sections));
  return TextOf(sections, presentation.format);
}

}  // namespace clgauge::output

#include "output/tracking/history.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "output/tracking/comparison_data.h"
#include "output/tracking/next_command.h"
#include "output/tracking/wording.h"
#include "support/json_writer.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

using tracking::Change;
using tracking::ChangePoint;
using tracking::History;
using tracking::Regression;
using tracking::Series;
using tracking::StoredRun;

constexpr std::size_t kFirstRowsShown = 9;

std::string Sparkline(const stats::Curve& seconds, std::size_t run_count) {
  static constexpr std::array<std::string_view, 8> kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::size_t kWidest = 24;
  std::vector<double> levels(std::min(kWidest, run_count));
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

// Fills a table with the first few of `count` rows and the `last` ones, and a line for those between.
template <typename MakeRow>
void AddRows(Table& table, std::size_t count, std::size_t last, MakeRow make_row) {
  const std::size_t hidden = count > kFirstRowsShown + last + 1 ? count - kFirstRowsShown - last : 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (i == kFirstRowsShown && hidden > 0) {
      table.rows.push_back({Cell(fmt::format("({} more)", hidden), Style::kDim)});
      i += hidden - 1;
    } else {
      table.rows.emplace_back(make_row(i)).resize(table.columns.size());
    }
  }
}

Table RegressionsTable(const History& history) {
  const Series& series = history.series;
  Table table{{{"row"},
               {"change", Align::kRight},
               {"before", Align::kRight},
               {"now", Align::kRight},
               {"history"},
               {"since"}}};
  AddRows(table, history.regressions.size(), 0, [&](std::size_t i) {
    const Regression& regression = history.regressions[i];
    const tracking::Track& track = series.tracks[regression.track];
    const std::optional<double> ratio = regression.Ratio();
    const std::string message = ratio || track.failure->message.empty() ? "" : ": " + track.failure->message;
    return std::vector<Cell>{
        track.name + (regression.ignored ? " (ignored)" : ""),
        {ratio ? DescribeRatio(*ratio) : "fails", regression.ignored ? Style::kDim : Style::kBad},
        FormatSeconds(regression.seconds_before),
        ratio ? FormatSeconds(*regression.seconds_now) : "",
        Sparkline(track.seconds, series.runs.size()),
        DescribePlace(series, regression.since) + message};
  });
  return table;
}

std::vector<Cell> Cells(const Series& series, const Change& change) {
  const Style colour = change.ratio > 1 ? Style::kBad : Style::kGood;
  const Style style = change.status == tracking::ChangeStatus::kStands ? colour : Style::kDim;
  const Cell size(DescribeRatio(change.ratio), style);
  const Cell status(std::string(NameOf(change.status)), style);
  if (!change.track) return {DescribeMostRows(change), size, status};
  std::vector<std::string> keys;
  for (const auto& [key, difference] : change.setup) keys.push_back(SetupName(key));
  return {series.tracks[*change.track].name,
          size,
          status,
          FormatSeconds(*change.seconds_before),
          FormatSeconds(*change.seconds_after),
          Join(keys, ", ")};
}

// The largest slowdowns and the largest gains lie at the two ends of the list.
Table ChangesTable(const Series& series, const std::vector<const Change*>& changes) {
  constexpr std::size_t kLastRowsShown = 3;
  Table table{{{"row"}, {"change", Align::kRight}, {"now"}}};
  if (changes.back()->track)
    table.columns.insert(table.columns.end(), {{"before", Align::kRight}, {"after", Align::kRight}});
  if (std::ranges::any_of(changes, [](const Change* change) { return !change->setup.empty(); })) {
    table.columns.push_back({"also changed"});
  }
  AddRows(table, changes.size(), kLastRowsShown, [&](std::size_t i) { return Cells(series, *changes[i]); });
  return table;
}

std::string Section(const std::string& title, const Table& table, bool markdown) {
  return markdown ? fmt::format("\n#### {}\n\n{}\n", EscapeMarkdown(title), table.Markdown())
                  : fmt::format("\n  {}\n{}", Styled(OneLine(title), Style::kBold), table.Aligned("    "));
}

std::string HistoryText(const History& history, const tracking::Project& project, bool markdown) {
  const Series& series = history.series;
  std::string text =
      markdown ? fmt::format("### {}\n\n{}\n", EscapeMarkdown(series.device), Summarise(history))
               : fmt::format("{}\n{}\n", Styled(OneLine(series.device), Style::kBold), Summarise(history));
  if (!history.regressions.empty()) text += Section("Still standing", RegressionsTable(history), markdown);
  for (const ChangePoint& point : history.change_points) {
    const std::vector<const Change*> changes = ReportedChanges(point);
    if (changes.empty()) continue;
    text += Section(DescribePlace(series, point.place), ChangesTable(series, changes), markdown);
    for (const std::string& note : Notes(point)) {
      text += markdown ? fmt::format("- {}\n", EscapeMarkdown(note)) : fmt::format("    {}\n", OneLine(note));
    }
    if (const std::string command = OneLine(BisectCommand(history, point, project)); !command.empty()) {
      // An indented block, unlike a fenced one, cannot be ended by anything in a row's name.
      text += markdown ? fmt::format("\nTo find the commit:\n\n    {}\n", command)
                       : fmt::format("    To find the commit: {}\n", command);
    }
  }
  return text;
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
      json.Field("old", regression.seconds_before);
      json.Field("new", regression.seconds_now);
      json.Field("failure", regression.seconds_now ? std::nullopt : std::optional(track.failure->message));
      json.Field("ignored", regression.ignored);
      WritePlace(json, history.series, regression.since);
    });
  }
}

void WriteChange(JsonWriter& json, const Series& series, const ChangePoint& point, const Change& change) {
  json.Field("name", change.track ? std::optional(series.tracks[*change.track].name) : std::nullopt);
  json.Field("ratio", change.ratio);
  json.Field("old", change.seconds_before);
  json.Field("new", change.seconds_after);
  json.Field("standing", NameOf(change.status));
  WritePlace(json, series, point.place);
  json.Field("also_on", change.also_on);
  tracking::Differences changed = point.context;
  changed.insert(change.setup.begin(), change.setup.end());
  WriteChanged(json, changed);
}

void WriteChanges(JsonWriter& json, const History& history) {
  for (const ChangePoint& point : history.change_points) {
    for (const Change* change : ReportedChanges(point)) {
      json.Object([&] { WriteChange(json, history.series, point, *change); });
    }
  }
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
    json.Field("left_out", left_out);
  });
  return json.Text();
}

}  // namespace

std::string HistoriesText(const std::vector<History>& histories, const std::vector<std::string>& left_out,
                          const tracking::Project& project, Format format) {
  if (format == Format::kJson) return Json(histories, left_out);
  std::string text;
  for (const History& history : histories) {
    text += (text.empty() ? "" : "\n") + HistoryText(history, project, format == Format::kMarkdown);
  }
  return text;
}

}  // namespace clgauge::output

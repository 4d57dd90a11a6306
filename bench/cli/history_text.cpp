#include "cli/history_text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "cli/comparison_data.h"
#include "cli/comparison_text.h"
#include "support/json_writer.h"
#include "support/text.h"
#include "support/units.h"
#include "tracking/shifts.h"

namespace clgauge::cli {
namespace {

using tracking::Change;
using tracking::Event;
using tracking::Series;
using tracking::StoredRun;

std::string Sparkline(std::span<const double> seconds) {
  static constexpr std::array<std::string_view, 8> kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::size_t kWidest = 24;
  std::vector<double> levels(std::min(kWidest, seconds.size()));
  double low = HUGE_VAL;
  double high = 0;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const std::size_t first = i * seconds.size() / levels.size();
    levels[i] = tracking::Level(seconds.subspan(first, (i + 1) * seconds.size() / levels.size() - first));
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

std::vector<Cell> Cells(const Series& series, const Change& change) {
  const Style colour = change.ratio > 1 ? Style::kBad : Style::kGood;
  const Style style = change.standing == tracking::Standing::kStands ? colour : Style::kDim;
  const Cell size(tracking::DescribeRatio(change.ratio), style);
  const Cell standing(std::string(Describe(change.standing)), style);
  if (!change.track) return {"most rows", size, standing};
  const tracking::Track& track = series.tracks[*change.track];
  std::vector<std::string> keys;
  for (const auto& [key, difference] : change.setup) keys.push_back(SetupName(key));
  return {track.name,
          size,
          standing,
          FormatSeconds(*change.seconds_before),
          FormatSeconds(*change.seconds_after),
          Sparkline(track.seconds),
          Join(keys, ", ")};
}

// The largest slowdowns and the largest gains lie at the two ends of the list.
Table ChangesTable(const Series& series, const std::vector<Change>& changes) {
  constexpr std::size_t kFirst = 9;
  constexpr std::size_t kLast = 3;
  Table table{{{"row"},
               {"step", Align::kRight},
               {"now"},
               {"before", Align::kRight},
               {"after", Align::kRight},
               {"history"}}};
  if (std::ranges::any_of(changes, [](const Change& change) { return !change.setup.empty(); })) {
    table.columns.push_back({"also changed"});
  }
  if (!changes.back().track) table.columns.resize(3);
  for (const Change& change : changes) table.rows.emplace_back(Cells(series, change));
  for (std::vector<Cell>& row : table.rows) row.resize(table.columns.size());
  if (changes.size() > kFirst + kLast + 1) {
    const auto gap = table.rows.erase(table.rows.begin() + kFirst, table.rows.end() - kLast);
    table.rows.insert(gap, {Cell(fmt::format("({} more)", changes.size() - kFirst - kLast), Style::kDim)});
  }
  return table;
}

std::string EventText(const Series& series, const Event& event, bool markdown) {
  const std::string place = DescribePlace(series, event);
  const Table table = ChangesTable(series, event.changes);
  std::string text =
      markdown ? fmt::format("\n#### {}\n\n{}\n", EscapeMarkdown(place), table.Markdown())
               : fmt::format("\n  {}\n{}", Styled(OneLine(place), Style::kBold), table.Aligned("    "));
  for (const std::string& note : Notes(series, event)) {
    text += markdown ? fmt::format("- {}\n", EscapeMarkdown(note)) : fmt::format("    {}\n", OneLine(note));
  }
  return text;
}

std::string HistoryText(const tracking::History& history, bool markdown) {
  const std::string& device = history.series.device;
  std::string text = markdown
                         ? fmt::format("### {}\n\n{}\n", EscapeMarkdown(device), Summarise(history))
                         : fmt::format("{}\n{}\n", Styled(OneLine(device), Style::kBold), Summarise(history));
  for (const Event& event : history.events) text += EventText(history.series, event, markdown);
  return text;
}

std::optional<std::string> CommitOf(const StoredRun& run) {
  return run.commit.hash.empty() ? std::nullopt : std::optional(run.commit.hash);
}

void WriteRun(JsonWriter& json, const StoredRun& run) {
  json.Field("file", run.file.string());
  json.Field("commit", CommitOf(run));
  json.Field("dirty", run.dirty);
}

void WriteChange(JsonWriter& json, const Series& series, const Event& event, const Change& change) {
  json.Field("name", change.track ? std::optional(series.tracks[*change.track].name) : std::nullopt);
  json.Field("device", series.device);
  WriteRun(json, series.runs[event.run]);
  json.Field("ratio", change.ratio);
  json.Field("old", change.seconds_before);
  json.Field("new", change.seconds_after);
  json.Field("standing", Describe(change.standing));
  json.Key("after").Object([&] { WriteRun(json, series.runs[event.last_before]); });
  json.Key("by").Object([&] { WriteRun(json, series.runs[event.first_after]); });
  tracking::Differences changed = event.context;
  changed.insert(change.setup.begin(), change.setup.end());
  WriteChanged(json, changed);
}

std::string Json(const std::vector<tracking::History>& histories, const std::vector<std::string>& left_out) {
  JsonWriter json;
  const auto write_changes = [&json](const tracking::History& history) {
    for (const Event& event : history.events) {
      for (const Change& change : event.changes) {
        json.Object([&] { WriteChange(json, history.series, event, change); });
      }
    }
  };
  json.Object([&] {
    json.Key("changes").Array([&] { std::ranges::for_each(histories, write_changes); });
    json.Key("left_out").Array([&] {
      for (const std::string& reason : left_out) json.Value(reason);
    });
  });
  return json.Text();
}

}  // namespace

std::string FormatHistories(const std::vector<tracking::History>& histories,
                            const std::vector<std::string>& left_out, Format format) {
  if (format == Format::kJson) return Json(histories, left_out);
  std::string text;
  for (const tracking::History& history : histories) {
    text += (text.empty() ? "" : "\n") + HistoryText(history, format == Format::kMarkdown);
  }
  return text;
}

}  // namespace clgauge::cli

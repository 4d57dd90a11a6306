#include "results/write.h"

#include <set>

#include "support/table.h"

namespace clgauge::results {
namespace {

// The members of a row's JSON object that Row holds apart from its fields, in Google Benchmark's order.
Fields::Members LeadingMembers(const Row& row) {
  const bool is_aggregate = !row.aggregate.empty();
  const bool is_time = !is_aggregate || row.fields.Text("aggregate_unit") != "percentage";
  const double unit = is_time ? SecondsPerUnit(row.time_unit).value() : 1;
  Fields::Members members{{"name", is_aggregate ? row.name + '_' + row.aggregate : row.name},
                          {"run_name", row.name},
                          {"run_type", std::string(is_aggregate ? "aggregate" : "iteration")}};
  if (is_aggregate) members.emplace_back("aggregate_name", row.aggregate);
  if (row.outcome != Outcome::kTimed) {
    const bool failed = row.outcome == Outcome::kFailed;
    members.emplace_back(failed ? "error_occurred" : "skipped", true);
    members.emplace_back(failed ? "error_message" : "skip_message", row.message);
  }
  members.emplace_back("real_time", row.real_seconds / unit);
  members.emplace_back("cpu_time", row.cpu_seconds / unit);
  members.emplace_back("time_unit", row.time_unit);
  return members;
}

template <typename Members>
void WriteMembers(JsonWriter& json, const Members& members) {
  for (const auto& [key, value] : members) json.Field(key, value);
}

void WriteRow(JsonWriter& json, const Row& row) {
  json.Object([&] {
    WriteMembers(json, LeadingMembers(row));
    WriteMembers(json, row.fields);
  });
}

void WriteLessons(JsonWriter& json, const std::vector<Lesson>& lessons) {
  json.Key("lessons").Array([&] {
    for (const Lesson& lesson : lessons) {
      json.Object([&] {
        json.Field("family", lesson.family);
        json.Field("gain", lesson.gain);
        json.Field("advice", lesson.advice);
        json.Field("evidence", lesson.evidence);
      });
    }
  });
}

void WriteFinding(JsonWriter& json, const Finding& finding) {
  json.Object([&] {
    if (!finding.id.empty()) json.Field("id", finding.id);
    if (finding.seconds) json.Field("seconds", finding.seconds);
    json.Field("family", finding.family);
    json.Field("question", finding.question);
    json.Field("text", finding.text);
  });
}

Fields AllMembers(const Row& row) {
  Fields members = row.fields;
  for (const auto& [key, value] : LeadingMembers(row)) members.Set(key, value);
  return members;
}

std::string CsvWithHeading(const std::vector<Row>& rows, const std::vector<std::string>& columns) {
  Table table;
  for (const std::string& key : columns) table.columns.push_back({key});
  for (const Row& row : rows) {
    const Fields members = AllMembers(row);
    std::vector<Cell>& cells = table.rows.emplace_back();
    for (const std::string& key : columns) cells.emplace_back(members.Text(key));
  }
  return table.Csv();
}

}  // namespace

std::string ToJson(const Document& document, JsonWriter::Layout layout) {
  JsonWriter json(layout);
  json.Object([&] {
    json.Key("context").Object([&] { WriteMembers(json, document.context); });
    json.Key("benchmarks").Array([&] {
      for (const Row& row : document.rows) WriteRow(json, row);
    });
    if (!document.lessons.empty()) WriteLessons(json, document.lessons);
    if (document.findings.empty()) return;
    json.Key("findings").Array([&] {
      for (const Finding& finding : document.findings) WriteFinding(json, finding);
    });
  });
  return json.Text();
}

std::string JsonEndWith(const std::vector<Row>& rows) {
  const std::string alone = ToJson({.rows = rows});
  return ',' + alone.substr(alone.find('[') + 1);
}

std::string ToCsv(const Document& document) {
  return CsvWithHeading(document.rows, CsvColumns(document.rows));
}

std::vector<std::string> CsvColumns(const std::vector<Row>& rows, const std::vector<std::string>& known) {
  std::vector<std::string> keys{"name",           "iterations",       "real_time",        "cpu_time",
                                "time_unit",      "bytes_per_second", "items_per_second", "label",
                                "error_occurred", "error_message"};
  std::set<std::string> other_keys(known.begin(), known.end());
  for (const Row& row : rows) {
    for (const auto& [key, value] : AllMembers(row)) other_keys.insert(key);
  }
  for (const std::string& key : keys) other_keys.erase(key);
  keys.insert(keys.end(), other_keys.begin(), other_keys.end());
  return keys;
}

std::string CsvLines(const std::vector<Row>& rows, const std::vector<std::string>& columns) {
  return CsvWithHeading(rows, columns).substr(CsvWithHeading({}, columns).size());
}

}  // namespace clgauge::results

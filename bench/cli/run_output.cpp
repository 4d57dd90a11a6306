#include "cli/run_output.h"

#include <algorithm>
#include <set>

#include "results/write.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

Option Choice(const std::string& name, const std::string& help, std::string* target,
              const std::vector<std::string>& choices) {
  const Converter convert = [=](const std::string& value) {
    if (std::ranges::count(choices, value) == 0) {
      throw UsageError("--benchmark_{} is one of {}, not '{}'", name, Join(choices, ", "), value);
    }
    *target = value;
  };
  return BenchmarkOption(name, help, convert, Join(choices, "|"));
}

void SetColour(const std::string& value) {
  const std::set<std::string> off{"0", "f", "n", "false", "no", "off"};
  if (value != "auto") UseColour(!off.contains(Lowercase(value)));
}

void AddContext(const std::string& pairs, results::Fields& context) {
  for (const std::string& pair : Split(pairs, ',')) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) throw UsageError("--benchmark_context: '{}' is not KEY=VALUE", pair);
    context.Set(pair.substr(0, equals), pair.substr(equals + 1));
  }
}

void KeepAggregatesOnly(std::vector<results::Row>& rows) {
  std::set<std::string> aggregated;
  for (const results::Row& row : rows) {
    if (!row.aggregate.empty()) aggregated.insert(row.name);
  }
  std::erase_if(rows, [&](const results::Row& row) {
    return row.IsTimedRepetition() && aggregated.contains(row.name);
  });
}

}  // namespace

std::vector<Option> OutputOptions::Options() {
  const std::vector<std::string> formats{"console", "json", "csv"};
  const Converter add_context = [this](const std::string& pairs) { AddContext(pairs, context); };
  return {
      BenchmarkOption("out", "Also write the result to this file", &file, "FILE"),
      Choice("out_format", "The file's format (default: json)", &file_format, formats),
      Choice("format", "The format on standard output", &display_format, formats),
      Choice("time_unit", "The unit of times in JSON and CSV (default: us)", &time_unit,
             {"ns", "us", "ms", "s"}),
      BenchmarkOption("context", "Add to the result's context", add_context, "KEY=VALUE,..."),
      BenchmarkOption("color", "Colour the console", Converter(SetColour), "auto|true|false"),
      BenchmarkOption("report_aggregates_only", "Leave out single repetitions", &file_has_aggregates_only),
      BenchmarkOption("display_aggregates_only", "The same, on standard output alone",
                      &displays_aggregates_only),
      BenchmarkOption("counters_tabular", "Accepted; the console is always a table", &counters_tabular),
  };
}

RunOutput::RunOutput(OutputOptions options) : options_(std::move(options)) {
  if (!options_.file.empty()) RequireWritable(options_.file);
}

void RunOutput::Begin(const results::Document& plan) {
  console_.emplace(plan);
  if (is_for_people()) Print(console_->Opening());
}

void RunOutput::Advance(const results::Document& so_far, bool shows_rows) {
  try {
    Save(so_far, false);
  } catch (const UsageError& error) {
    if (!std::exchange(has_failed_to_save_, true)) Warn(fmt::format("{}; the run goes on", error.what()));
  }
  if (is_for_people() && shows_rows) Print(console_->Advance(so_far));
}

void RunOutput::End(const results::Document& document) {
  // The file first, since a closed pipe ends the program at once; but a failure to save loses no row.
  std::exception_ptr unsaved;
  try {
    Save(document, true);
  } catch (const UsageError&) {
    unsaved = std::current_exception();
  }
  Show(document);
  if (unsaved) std::rethrow_exception(unsaved);
}

void RunOutput::Show(const results::Document& document) {
  if (is_for_people()) {
    Print(console_->Advance(document, true));
    Print(results::Console::Closing(document));
  } else {
    Print(Render(document, options_.display_format,
                 options_.displays_aggregates_only || options_.file_has_aggregates_only));
  }
}

void RunOutput::Save(const results::Document& document, bool at_end) const {
  if (options_.file.empty() || (!at_end && IsStream(options_.file))) return;
  ReplaceFile(options_.file, Render(document, options_.file_format, options_.file_has_aggregates_only));
}

std::string RunOutput::Render(results::Document document, const std::string& format,
                              bool aggregates_only) const {
  if (format == "console") return WithoutColour(console_->Whole(document));
  results::Fields context = options_.context;
  context.Merge(document.context);
  document.context = context;
  if (aggregates_only) KeepAggregatesOnly(document.rows);
  for (results::Row& row : document.rows) row.time_unit = options_.time_unit;
  return format == "json" ? results::ToJson(document) : results::ToCsv(document);
}

}  // namespace clgauge::cli

#include "cli/run_options.h"

#include <charconv>
#include <cmath>
#include <set>
#include <utility>

#include "results/keys.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

template <typename Value>
Option Choice(const std::string& name, const std::string& help, Value* target,
              const std::vector<std::pair<std::string, Value>>& choices) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const Converter convert = [=](const std::string& word) {
    const auto chosen = static_cast<std::size_t>(std::ranges::find(words, word) - words.begin());
    if (chosen == words.size())
      throw UsageError("--benchmark_{} is one of {}, not '{}'", name, Join(words, ", "), word);
    *target = choices[chosen].second;
  };
  return BenchmarkOption(name, help, convert, Join(words, "|"));
}

// A number that is not negative, followed by `suffix`.
std::optional<double> NumberBefore(std::string_view suffix, const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == suffix && number >= 0 && std::isfinite(number) ? std::optional(number)
                                                                                       : std::nullopt;
}

std::optional<double> SecondsIn(const std::string& text) {
  return NumberBefore(text.ends_with('s') ? "s" : "", text);
}

void SetMinTime(const std::string& text, BenchmarkFlags& flags) {
  const double count = NumberBefore("x", text).value_or(0);
  const bool is_count = count >= 1 && count <= kLargestIndex && std::trunc(count) == count;
  flags.min_seconds = SecondsIn(text);
  flags.iterations = is_count ? std::optional(static_cast<std::size_t>(count)) : std::nullopt;
  if (flags.min_seconds || is_count) return;
  throw UsageError("--benchmark_min_time: '{}' is neither seconds, as 0.5 or 0.5s, nor a count, as 100x",
                   text);
}

void SetWarmUp(const std::string& text, BenchmarkFlags& flags) {
  if (!SecondsIn(text)) throw UsageError("--benchmark_min_warmup_time: '{}' is not seconds, as 0.5", text);
  flags.warm_up_seconds = *SecondsIn(text);
}

void SetVerbosity(const std::string& text, BenchmarkFlags& flags) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), flags.verbosity);
  if (error != std::errc() || *end != '\0') throw UsageError("--v: '{}' is not a whole number", text);
}

void RefuseCounters(const std::string& list) {
  if (list.empty()) return;
  throw UsageError(
      "--benchmark_perf_counters would count only the thread that waits, not the device's work or TBB's");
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

template <typename Target>
Converter Into(Target& target, void (*set)(const std::string&, Target&)) {
  return [&target, set](const std::string& text) { set(text, target); };
}

}  // namespace

Option DeviceOption(std::string* selector) {
  return {
      .names = "--device",
      .help = "An index from `devices`, part of a name, gpu or cpu (default: the first GPU, else the CPU)",
      .target = selector,
      .value_name = "X",
      .variable = "CLGAUGE_DEVICE"};
}

Option NoCeilingsOption(bool* no_ceilings) {
  return {.names = "--no-ceilings",
          .help = "Do not measure peak bandwidth and FLOP/s, which saves a second or two",
          .target = no_ceilings,
          .variable = results::kNoCeilingsVariable};
}

std::vector<Option> RunOptions::Options() {
  const std::vector<std::pair<std::string, RunFormat>> formats{
      {"console", RunFormat::kConsole}, {"json", RunFormat::kJson}, {"csv", RunFormat::kCsv}};
  BenchmarkFlags& flags = job.worker.flags;
  Option device = DeviceOption(&job.worker.device);
  device.help += ". With all, runs on each device in turn.";
  Option counters = BenchmarkOption("perf_counters", "", Converter(RefuseCounters));
  counters.hidden = true;
  return {
      device,
      {"--quick", "Run only the rows that show what each technique is worth", &job.selection.quick},
      {"--findings", "Print every family's findings, as well as the five techniques that gain most",
       &prints_findings},
      {"--set", "Replace an axis's values; `explain` lists the axes", &job.selection.settings,
       "AXIS=V[,V...]"},
      {"--kernel", "Run your own kernel in place of the suite; may be repeated. See `init`.", &descriptions,
       "FILE.toml"},
      {"--kernel-dir", "Take the suite's .cl files from this folder", &job.worker.kernel_dir, "DIR"},
      {"--flush-cache", "Empty the caches before each iteration", &job.worker.flushes_cache},
      {"--runs", "Run in N fresh processes, into one result", &job.processes, "N"},
      {"--timeout", "Fail a row if one iteration takes longer, and go on", &job.worker.timeout_seconds,
       "SECONDS"},
      NoCeilingsOption(&no_ceilings),
      BenchmarkOption("filter", "Run the rows that match; a leading - inverts", &job.selection.filter,
                      "REGEX"),
      BenchmarkOption("list_tests", "List the rows, and run none", &lists_rows),
      BenchmarkOption("min_time",
                      "Seconds to measure each row for, or a count such as 100x (default: about 0.04)",
                      Into(flags, SetMinTime), "TIME"),
      BenchmarkOption("min_warmup_time", "Seconds to run each row for beforehand", Into(flags, SetWarmUp),
                      "SECONDS"),
      BenchmarkOption("repetitions", "Measure each row this many times", &flags.repetitions, "N"),
      BenchmarkOption("enable_random_interleaving", "Run the repetitions in random order",
                      &flags.interleaves),
      BenchmarkOption("dry_run", "Run each row for one iteration", &dry_run),
      BenchmarkOption("out", "Also write the result to this file", &file, "FILE"),
      Choice("out_format", "The file's format (default: json)", &file_format, formats),
      Choice("format", "The format on standard output", &display_format, formats),
      Choice<std::string>("time_unit", "The unit of times in JSON and CSV (default: us)", &document.time_unit,
                          {{"ns", "ns"}, {"us", "us"}, {"ms", "ms"}, {"s", "s"}}),
      BenchmarkOption("context", "Add to the result's context", Into(document.context, AddContext),
                      "KEY=VALUE,..."),
      BenchmarkOption("color", "Colour the console", Converter(SetColour), "auto|true|false"),
      BenchmarkOption("report_aggregates_only", "Leave out single repetitions",
                      &document.has_aggregates_only),
      BenchmarkOption("display_aggregates_only", "The same, on standard output alone",
                      &displays_aggregates_only),
      BenchmarkOption("counters_tabular", "Accepted; the console is always a table", &counters_tabular),
      counters,
      {"--v", "Google Benchmark's verbosity", Into(flags, SetVerbosity), "LEVEL"},
  };
}

Job RunOptions::WholeJob() const {
  Job whole = job;
  whole.descriptions.assign(descriptions.begin(), descriptions.end());
  whole.measures_ceilings = !no_ceilings;
  if (dry_run) whole.worker.flags = {.iterations = 1, .verbosity = job.worker.flags.verbosity};
  return whole;
}

}  // namespace clgauge::cli

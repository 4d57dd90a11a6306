#include "tracking/benchmark/process.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <iterator>
#include <optional>

#include "results/keys.h"
#include "results/read.h"
#include "support/host.h"
#include "support/joined.h"
#include "support/stopwatch.h"
#include "support/text.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> WithResultIn(const fs::path& result, const std::vector<std::string>& words,
                                      bool is_profiled) {
  if (is_profiled) return Joined({{OwnExecutable(), "profile", "-o", result, "--"}, words});
  return Joined({words, {"--benchmark_out=" + result.string(), "--benchmark_out_format=json"}});
}

// A shell script around the program, and `clgauge profile`, pass a signal on as 128 plus its number.
Exit SeenThroughWrappers(const Exit& exit) {
  constexpr int kSignalBase = 128;
  const int signal = exit.status - kSignalBase;
  return signal > 0 && signal <= SIGSYS ? Exit{.signal = signal} : exit;
}

std::optional<results::Document> ReadIfWhole(const fs::path& file) {
  try {
    results::Document document = results::ReadDocument(file);
    if (!document.rows.empty() && !document.context.Has(results::context_key::kIncomplete)) return document;
  } catch (const UsageError&) {  // the program's own last words say more than the reader's
  }
  return std::nullopt;
}

Completed Start(const Command& command, double timeout_seconds) try {
  return RunCommand(command, timeout_seconds);
} catch (const UsageError& error) {
  throw ProcessFailure("{}", error.what());
}

// Neither Google Benchmark nor clgauge has a status of its own for this.
bool SelectedNoRow(const Completed& run) {
  return std::ranges::any_of(
      std::array{"Failed to match any benchmarks", "no row matches --benchmark_filter"},
      [&](const char* words) { return run.err.find(words) != std::string::npos; });
}

// Whether the words name descriptions, and this revision has none of them.
bool LacksAllKernels(const std::vector<std::string>& words, const fs::path& directory) {
  constexpr std::string_view kOption = "--kernel=";
  std::vector<fs::path> files;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == "--kernel") files.push_back(directory / words[i]);
    if (words[i].starts_with(kOption)) files.push_back(directory / words[i].substr(kOption.size()));
  }
  return !files.empty() && std::ranges::none_of(files, [](const fs::path& file) { return fs::exists(file); });
}

results::Document RunOne(const Executable& executable, const std::vector<std::string>& words,
                         double timeout_seconds, const Environment& environment) {
  const ScratchDirectory scratch;
  const fs::path file = scratch.path() / "result.json";
  Command command{.words = WithResultIn(file, words, executable.is_profiled),
                  .directory = executable.directory,
                  .environment = environment};
  command.environment.merge(SteadyTimingEnvironment());
  const Completed run = Start(command, timeout_seconds);

  const std::string name =
      words.front() == OwnExecutable() ? "clgauge" : fs::path(words.front()).filename().string();
  const std::string last_lines = LastLines(Trim(run.err).empty() ? run.out : run.err);
  const Exit exit = SeenThroughWrappers(run.exit);
  if (exit.timed_out)
    throw ProcessTimeout("{} was still running after {:.3g} s{}", name, timeout_seconds, last_lines);
  if (exit.signal != 0) throw ProcessDeath("{} {}{}", name, exit.Describe(), last_lines);
  // A program that gives up early would look fast. A benchmark's status says less than its result does:
  // Google Benchmark gives 0 after a bad filter, and clgauge 1 after a failed row.
  if (executable.is_profiled && !exit.ok())
    throw ProcessFailure("{} {}{}", name, exit.Describe(), last_lines);
  if (std::optional<results::Document> document = ReadIfWhole(file)) return std::move(*document);
  if (SelectedNoRow(run) || (name == "clgauge" && LacksAllKernels(words, executable.directory)))
    throw NoRowSelected("{} has none of the selected rows{}", name, last_lines);
  throw ProcessFailure("{} {} and left no result{}", name, exit.Describe(), last_lines);
}

// Keeps the rows of one of several commands apart from their namesakes in the others.
void SetApart(results::Document& document, const Executable& executable, std::size_t command) {
  constexpr double kFamiliesPerCommand = 1e6;
  std::vector<std::string> words = executable.commands[command];
  words.front() = fs::path(words.front()).filename();
  for (results::Row& row : document.rows) {
    if (executable.is_profiled) row.name = Join(words, " ") + '/' + row.name;
    if (const std::optional<double> family = row.fields.Number("family_index"))
      row.fields.Set("family_index", *family + kFamiliesPerCommand * static_cast<double>(command));
  }
}

}  // namespace

results::Document RunBenchmark(const Executable& executable, const std::vector<std::string>& flags,
                               double timeout_seconds, const Environment& environment) {
  const auto& commands = executable.commands;
  if (commands.size() < 2) {
    std::vector<std::string> words = commands.empty() ? flags : Joined({commands[0], flags});
    if (commands.empty() && !executable.is_profiled) words.insert(words.begin(), OwnExecutable());
    return RunOne(executable, words, timeout_seconds, environment);
  }
  const Stopwatch stopwatch;
  results::Document all;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    try {
      results::Document one = RunOne(executable, Joined({commands[i], flags}),
                                     std::max(0.0, timeout_seconds - stopwatch.Seconds()), environment);
      SetApart(one, executable, i);
      if (all.rows.empty()) all.context = std::move(one.context);
      std::ranges::move(one.rows, std::back_inserter(all.rows));
      std::ranges::move(one.findings, std::back_inserter(all.findings));
    } catch (const NoRowSelected&) {
      if (i + 1 == commands.size() && all.rows.empty()) throw;
    }
  }
  return all;
}

std::string LastLines(std::string_view output) {
  constexpr std::size_t kShown = 15;
  const std::vector<std::string> lines = Split(Trim(output), '\n');
  std::string text;
  for (std::size_t i = lines.size() - std::min(lines.size(), kShown); i < lines.size(); ++i) {
    if (!lines[i].empty()) text += "\n  " + OneLine(lines[i]);
  }
  return text;
}

}  // namespace clgauge::tracking

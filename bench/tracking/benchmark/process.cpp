#include "tracking/benchmark/process.h"

#include <algorithm>
#include <csignal>
#include <optional>

#include "results/keys.h"
#include "results/read.h"
#include "support/host.h"
#include "support/text.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> Words(const Executable& executable, std::vector<std::string> flags,
                               const fs::path& result) {
  flags.insert(flags.begin(), executable.program.empty() ? OwnExecutable() : executable.program);
  if (executable.is_profiled) {
    flags.insert(flags.begin(), {OwnExecutable(), "profile", "-o", result, "--"});
  } else {
    flags.insert(flags.end(), {"--benchmark_out=" + result.string(), "--benchmark_out_format=json"});
  }
  return flags;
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

}  // namespace

results::Document RunBenchmark(const Executable& executable, const std::vector<std::string>& flags,
                               double timeout_seconds, const Environment& environment) {
  const ScratchDirectory scratch;
  const fs::path file = scratch.path() / "result.json";
  Command command{
      .words = Words(executable, flags, file), .directory = executable.directory, .environment = environment};
  command.environment.merge(SteadyTimingEnvironment());
  const Completed run = Start(command, timeout_seconds);

  const std::string name = executable.program.empty() ? "clgauge" : executable.program.filename().string();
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
  throw ProcessFailure("{} {} and left no result{}", name, exit.Describe(), last_lines);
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

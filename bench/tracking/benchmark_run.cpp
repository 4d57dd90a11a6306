#include "tracking/benchmark_run.h"

#include "results/keys.h"
#include "results/read.h"
#include "support/files.h"
#include "support/host.h"
#include "support/text.h"
#include "tracking/last_lines.h"

namespace clgauge::tracking {
namespace {

std::optional<results::Document> ReadIfWhole(const std::filesystem::path& file) {
  try {
    results::Document document = results::ReadDocument(file);
    if (!document.rows.empty() && !document.context.Has(results::context_key::kIncomplete)) return document;
  } catch (const UsageError&) {  // the program's own last words say more than the reader's
  }
  return std::nullopt;
}

}  // namespace

results::Document RunBenchmark(const Executable& executable, const std::vector<std::string>& flags,
                               const Environment& environment, double timeout_seconds) {
  const ScratchDirectory scratch;
  const std::filesystem::path file = scratch.path() / "result.json";
  Command command{
      .words = {executable.program}, .directory = executable.directory, .environment = environment};
  command.environment.merge(SteadyTimingEnvironment());
  command.words.insert(command.words.end(), flags.begin(), flags.end());
  command.words.insert(command.words.end(),
                       {"--benchmark_out=" + file.string(), "--benchmark_out_format=json"});

  const Completed run = RunCommand(command, timeout_seconds);
  const std::string name = executable.program.filename();
  if (run.exit.timed_out) throw RunTimeout("{} {}", name, run.exit.Describe());
  // The status says little: Google Benchmark gives 0 after a bad filter, and clgauge 1 after a failed row.
  if (std::optional<results::Document> document = ReadIfWhole(file)) return std::move(*document);
  throw RunFailure("{} {} and left no result{}", name, run.exit.Describe(),
                   LastLines(Trim(run.err).empty() ? run.out : run.err));
}

}  // namespace clgauge::tracking

#include "cli/run_options.h"

#include "results/keys.h"
#include "support/process.h"

namespace clgauge::cli {
namespace {

// Turns an option's current value back into arguments.
struct Spelling {
  void operator()(const bool* flag) const { words.push_back(fmt::format("{}={}", name, *flag)); }
  void operator()(const std::filesystem::path* path) const { (*this)(&path->native()); }
  void operator()(const std::vector<std::string>* list) const {
    for (const std::string& item : *list) (*this)(&item);
  }
  void operator()(const Converter& /*convert*/) const { throw Error("{} cannot be passed on", name); }
  template <typename Value>
  void operator()(const Value* value) const {
    words.push_back(fmt::format("{}={}", name, *value));
  }

  const std::string& name;
  std::vector<std::string>& words;
};

}  // namespace

std::vector<Option> RunOptions::Options() {
  return {
      {.names = "--device",
       .help = "An index from `devices`, part of a name, gpu, cpu or all (default: the first GPU, else CPU)",
       .target = &device,
       .value_name = "X",
       .variable = "CLGAUGE_DEVICE"},
      {"--set", "Replace an axis's values; `explain` lists the axes", &selection.settings, "AXIS=V[,V...]"},
      {"--quick", "Only the points that the findings need", &selection.quick},
      {"--kernel-dir", "Take the families' .cl files from this folder", &kernel_dir, "DIR"},
      {"--kernel", "Run your own kernel in place of the families; see `init`", &kernel, "FILE.toml"},
      {.names = "--experiments", .target = &runs_experiments, .hidden = true},
      {"--timeout", "Fail a row that takes longer, and go on", &timeout_seconds, "SECONDS"},
      {.names = "--no-ceilings",
       .help = "Measure no ceiling that the selected rows do not measure themselves",
       .target = &no_ceilings,
       .variable = results::kNoCeilingsVariable},
      BenchmarkOption("filter", "Run the rows that match; a leading - inverts", &selection.filter, "REGEX"),
      BenchmarkOption("min_time", "Seconds to measure each row for, or a count such as 100x", &min_time,
                      "TIME"),
      BenchmarkOption("min_warmup_time", "Seconds to run each row for beforehand", &warm_up_time, "SECONDS"),
      BenchmarkOption("repetitions", "Measure each row this many times", &repetitions, "N"),
      BenchmarkOption("enable_random_interleaving", "Run the repetitions in random order", &interleave),
      BenchmarkOption("dry_run", "Run each row for one iteration", &dry_run),
      BenchmarkOption("perf_counters", "As in Google Benchmark", &perf_counters, "LIST"),
      {"--v", "Google Benchmark's verbosity", &verbosity, "LEVEL"},
  };
}

std::vector<std::string> RunOptions::WorkerCommand() const {
  std::vector<std::string> words{OwnExecutable(), "worker"};
  RunOptions copy = *this;
  for (const Option& option : copy.Options()) std::visit(Spelling{option.names, words}, option.target);
  return words;
}

Duration RunOptions::ParsedDuration() const {
  Duration warm_up;
  warm_up.Parse("--benchmark_min_warmup_time", warm_up_time);
  Duration duration{.warm_up_seconds = dry_run ? 0 : warm_up.seconds};
  duration.Parse("--benchmark_min_time", dry_run ? "1x" : min_time);
  return duration;
}

std::vector<std::string> RunOptions::BenchmarkFlags() const {
  return {fmt::format("--benchmark_repetitions={}", dry_run ? 1 : repetitions),
          fmt::format("--benchmark_enable_random_interleaving={}", interleave),
          "--benchmark_perf_counters=" + perf_counters, "--v=" + verbosity};
}

}  // namespace clgauge::cli

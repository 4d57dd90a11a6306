#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "execute/row_error.h"
#include "measure/sampler.h"

// The one place that uses Google Benchmark's runner, which decides iteration counts, repetitions and their
// order, and computes the aggregates.
namespace clgauge {

// How long a repetition goes on.
struct Duration {
  double seconds = 0.1;
  std::optional<std::size_t> iterations;  // in place of the time
  double warm_up_seconds = 0;

  // From "0.5", "0.5s" or "100x". Throws UsageError, naming the option.
  void Parse(std::string_view option, const std::string& text);

  // The timed seconds after which a repetition, or its warm-up, needs no more iterations.
  double Enough() const;
};

// Hands Google Benchmark its flags. Throws UsageError for one that it does not take.
void InitializeBenchmarks(const Duration& duration, const std::vector<std::string>& flags);

struct RowListener {
  std::function<void(const std::string& name)> begins;  // called again whenever work on that row resumes
  std::function<void(const std::vector<results::Row>& rows)> ends;  // repetitions, then any aggregates
  std::function<void(const std::string& name, const RowError& mishap)> fails;
};

// Registers each row as a benchmark, and runs them all. Only once in a process.
void RunBenchmarks(const std::vector<PlannedRow>& rows, Sampler& sampler, const Duration& duration,
                   const RowListener& listener);

}  // namespace clgauge

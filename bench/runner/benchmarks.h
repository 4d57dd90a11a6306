#pragma once

#include <vector>

#include "measure/sampler.h"
#include "runner/protocol.h"
#include "runner/row_listener.h"

// Registers rows with Google Benchmark, which decides their iterations, warm-up, repetitions and order.
namespace clgauge {

struct BenchmarkRow {
  RowId id;
  Subject subject;
};

// Once in a process.
void InitializeBenchmarks(const BenchmarkFlags& flags);

void RunBenchmarks(SamplingContext& context, const std::vector<BenchmarkRow>& rows,
                   const BenchmarkFlags& flags, const RowListener& listener);

}  // namespace clgauge

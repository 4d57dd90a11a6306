#pragma once

#include <vector>

#include "measure/sampler.h"
#include "runner/protocol.h"
#include "runner/row_listener.h"

// Registers rows with Google Benchmark, which decides their iterations, warm-up, repetitions and order.
namespace clgauge {

// Once in a process.
void InitializeBenchmarks(const BenchmarkFlags& flags);

// `rows` names the subjects, one for each.
void RunBenchmarks(SamplingContext& context, const std::vector<RowToMeasure>& rows,
                   const std::vector<Subject>& subjects, const BenchmarkFlags& flags,
                   const RowListener& listener);

}  // namespace clgauge

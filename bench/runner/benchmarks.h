#pragma once

#include <vector>

#include "measure/ceilings.h"
#include "runner/protocol.h"
#include "runner/row_listener.h"

// Registers rows with Google Benchmark, which decides their iterations, repetitions and order.
namespace clgauge {

// Once in a process.
void InitializeBenchmarks(const BenchmarkFlags& flags);

// The request's rows name the measurands, one for each.
void RunBenchmarks(SamplingContext& context, CeilingMeter& meter, const request::Measure& request,
                   const std::vector<Measurand>& measurands, const BenchmarkFlags& flags,
                   const RowListener& listener);

}  // namespace clgauge

#pragma once

#include <optional>
#include <string>

#include "support/json_writer.h"
#include "tracking/compare/comparison.h"

// A comparison for programs to read: every row, with times in seconds.
namespace clgauge::output {

// In seconds, or a counter's own value.
std::optional<double> ValueOf(const tracking::Metric& metric, std::optional<double> cost);

// The member "changed" of an open object.
void WriteChanged(JsonWriter& json, const tracking::Differences& changed);

// The members "rows" and "changed" of an open object.
void WriteComparisonMembers(JsonWriter& json, const tracking::Comparison& comparison);

std::string ComparisonCsv(const tracking::Comparison& comparison);

}  // namespace clgauge::output

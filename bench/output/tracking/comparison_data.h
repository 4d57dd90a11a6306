#pragma once

#include <string>

#include "support/json_writer.h"
#include "tracking/compare/comparison.h"

// A comparison for programs to read: every row, with times in seconds.
namespace clgauge::output {

// The member "changed" of an open object.
void WriteChanged(JsonWriter& json, const tracking::Differences& changed);

// The members "rows" and "changed" of an open object.
void WriteComparisonMembers(JsonWriter& json, const tracking::Comparison& comparison);

std::string ComparisonCsv(const tracking::Comparison& comparison);

}  // namespace clgauge::output

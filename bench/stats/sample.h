#pragma once

#include <vector>

// Summaries of a list of numbers. The list must not be empty.
namespace clgauge {

double Mean(const std::vector<double>& values);
double Median(std::vector<double> values);

// Interpolates between neighbours. `share` is from 0 to 1.
double Quantile(std::vector<double> values, double share);

// With the divisor n - 1. Zero for one value.
double StandardDeviation(const std::vector<double>& values);

}  // namespace clgauge

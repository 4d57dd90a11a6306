#pragma once

#include <cstddef>
#include <vector>

// Summaries of a list of numbers. The list must not be empty.
namespace clgauge {

double Mean(const std::vector<double>& values);
double Median(std::vector<double> values);

// The place of the median; of two in the middle, that of the larger. This is how a typical repetition is
// chosen.
std::size_t MedianIndex(const std::vector<double>& values);

// The values between the quartiles, in order.
std::vector<double> MiddleHalf(std::vector<double> values);

// Their mean. Outliers hardly move it, and unlike the median it is finer than a coarse timer's tick.
double InterquartileMean(std::vector<double> values);

// With the divisor n - 1. Zero for one value.
double StandardDeviation(const std::vector<double>& values);

}  // namespace clgauge

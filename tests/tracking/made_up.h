#pragma once

#include <cmath>
#include <map>
#include <random>
#include <string>

#include "results/document.h"
#include "results/keys.h"

// Results of programs that do not exist, with known times and known noise.
namespace clgauge::test {

using Times = std::map<std::string, double>;  // each row's true seconds

inline std::string RowName(int index) { return "row/" + std::to_string(index); }

inline Times Suite(int rows) {
  Times times;
  for (int i = 0; i < rows; ++i) times[RowName(i)] = 1.2345678e-3 * (1 + i % 7);
  return times;
}

inline Times Scaled(Times times, const std::string& row, double factor) {
  times.at(row) *= factor;
  return times;
}

// Between processes, with heavy tails.
class Noise {
 public:
  Noise(double scale, unsigned seed) : scale_(scale), random_(seed) {}

  results::Document Run(const Times& times, int processes = 1) {
    results::Document document;
    for (int process = 0; process < processes; ++process) {
      for (const auto& [name, seconds] : times) {
        document.rows.push_back(
            {.name = name, .real_seconds = seconds * std::exp(scale_ * student_(random_))});
        document.rows.back().fields.Set(results::row_key::kProcess, static_cast<double>(process));
      }
    }
    return document;
  }

 private:
  double scale_;
  std::mt19937 random_;
  std::student_t_distribution<double> student_{5};
};

}  // namespace clgauge::test

#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/machine.h"
#include "model/measurement.h"
#include "model/point.h"

// A run on one device, as the supervisor gathers it and as the outputs take it.
namespace clgauge {

struct RowId {
  std::string family;
  std::string variant;
  Point point;

  std::string Name() const;  // family/variant/axis:value/.../manual_time
  CLGAUGE_SERIALIZABLE(family, variant, point)
};

struct RunRow {
  RowId id;
  std::size_t problem = 0;                // rows with the same one are neighbours, and are shown together
  std::optional<std::size_t> baseline;    // the index of the CPU's row at this point
  std::vector<Measurement> measurements;  // one from each process that has reached it
};

// One row in a few figures, over all processes: a failure if there is one, else the typical repetition.
struct Reading {
  RowId id;
  const Measurement* measurement = nullptr;
  Repetition repetition;
  double seconds = 0;  // that repetition's
  std::optional<double> ceiling_fraction;
  std::optional<double> speedup;  // over the baseline

  bool is_timed() const { return !measurement->error; }
  bool has_rate() const { return measurement->work.Shown().has_value(); }
  std::size_t Size(std::string_view axis) const { return id.point.Size(axis); }
  double Rate() const;           // the shown one; without any, iterations a second
  std::string RateText() const;  // "4.23 TB/s"; without a rate, the time
};

// Null unless at least two are timed.
const Reading* Fastest(const std::vector<Reading>& readings);

// What a family's rows say, in plain words.
struct FamilyAnswer {
  std::string family;
  std::string text;
};

// What one of the suite's techniques is worth on this device.
struct Lesson {
  std::string id;
  std::string advice;
  RowId cure;
  RowId slow;
  double gain = 0;     // the cure's rate over the slow row's; below 1 where the technique does harm
  std::string file;    // of kernels to read; empty for advice about the host
  std::string kernel;  // in that file, if one alone shows it
};

struct Run {
  Machine machine;
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
  bool is_of_suite = true;  // and not of a user's descriptions
  bool flushes_cache = false;
  std::size_t processes = 1;
  std::map<std::string, std::string> questions;  // by family
  std::vector<RunRow> rows;                      // all that are planned
  std::map<Ceiling, double> ceilings;            // the best rates seen
  std::vector<std::string> warnings;             // why the timings may be off
  std::vector<Lesson> lessons;                   // that gain noticeably, the largest first
  std::vector<FamilyAnswer> findings;
  bool is_complete = false;

  // The largest share that this time takes of any of the row's ceilings. One that was not measured beside the
  // row is taken from the run. Nothing unless all are known and steady, since a missing one may be the
  // tightest.
  std::optional<double> CeilingFraction(const Measurement& measurement, double seconds) const;

  // Against the baseline in the same process.
  std::optional<double> Speedup(const RunRow& row, std::size_t process, double seconds) const;

  // The row must have a measurement. The reading points into it.
  Reading Read(const RunRow& row) const;

  // Of each row that has a measurement.
  std::vector<Reading> Readings() const;
};

}  // namespace clgauge

#pragma once

#include <map>
#include <optional>

#include "model/run.h"
#include "runner/client.h"
#include "support/stopwatch.h"

namespace clgauge {

// Gives each row the ceilings that held while it ran. A shared machine's speed comes and goes, so a ceiling
// from another minute would give a false share.
class CeilingLog {
 public:
  // Without `measures`, the only ceilings are those that the rows set themselves.
  CeilingLog(Run& run, bool measures) : run_(run), measures_(measures) {}

  // Gives each of the row's demands its ceiling's rate. Call as soon as the row has ended.
  void AddRates(Measurement& measurement, Worker& worker);

 private:
  struct Entry {
    std::optional<double> rate;  // nothing once it could not be measured
    Stopwatch age;
  };

  std::optional<double> CurrentRate(Ceiling ceiling, double rows_rate, Worker& worker);
  void Note(Ceiling ceiling, double rate);

  Run& run_;
  bool measures_;
  std::map<Ceiling, Entry> latest_;
};

}  // namespace clgauge

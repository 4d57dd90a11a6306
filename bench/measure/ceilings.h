#pragma once

#include <list>
#include <map>
#include <vector>

#include "measure/sampler.h"
#include "model/family.h"
#include "model/measurement.h"

namespace clgauge {

// The ceilings that bound a case, and what it asks of each. The memory's applies to data that the caches do
// not hold.
std::vector<Demand> DemandsOf(const Case& described, const Device& device, bool flushes_cache);

// Measures ceilings with the `tuned` and `tbb` rows of the families that set them. It keeps the last rows
// prepared, so that measuring a ceiling again takes only a few iterations.
class CeilingMeter {
 public:
  CeilingMeter(SamplingContext& context, const std::vector<Family>& families)
      : context_(context), families_(families) {}

  // In bytes or operations a second. Throws what Attempt() takes.
  double Measure(Ceiling ceiling);

  void FreeMemory() { prepared_.clear(); }

 private:
  struct Reference {
    Reference(SamplingContext& context, const PlannedRow& row, const Demand& demand)
        : demand(demand), sampler(context, SubjectOf(row)) {}

    Demand demand;
    Sampler sampler;
  };

  double MeasureOneSide(Ceiling ceiling);

  SamplingContext& context_;
  const std::vector<Family>& families_;
  std::list<Reference> prepared_;
};

}  // namespace clgauge

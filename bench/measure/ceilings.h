#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "measure/sampler.h"
#include "model/family.h"
#include "model/measurement.h"
#include "support/stopwatch.h"

namespace clgauge {

// The ceilings that bound a case, and what it asks of each. The memory's applies to data that the caches do
// not hold.
std::vector<Demand> DemandsOf(const Case& described, const Device& device, bool flushes_cache);

// Measures ceilings with the `tuned` and `tbb` rows of the families that set them. It keeps those prepared as
// far as memory allows, so that they can take turns with other rows. Members throw what Attempt() takes.
class CeilingMeter {
 public:
  CeilingMeter(SamplingContext& context, const std::vector<Family>& families)
      : context_(context), families_(families) {}

  // Rates are in bytes or operations a second. This one is that of a single iteration.
  double Sample(Ceiling ceiling);

  // The typical rate of a few.
  double Measure(Ceiling ceiling);

  void FreeMemory() { references_.clear(); }

  // Told when work on a ceiling's row begins, and with nothing when that row is ready.
  std::function<void(std::optional<Ceiling>)> on_preparing = [](std::optional<Ceiling>) {};

 private:
  struct Reference {
    double Sample() const { return amount / sampler->RepeatFor(0).seconds; }

    std::unique_ptr<Sampler> sampler;
    double amount = 0;
  };

  Reference Prepare(Ceiling ceiling);
  Reference PrepareOneSide(Ceiling ceiling);

  SamplingContext& context_;
  const std::vector<Family>& families_;
  std::map<Ceiling, Reference> references_;
};

// One row's ceilings, sampled in turns with its iterations. A shared machine's speed changes within a second,
// so a ceiling from another moment would give a false share.
class CeilingTurns {
 public:
  CeilingTurns(CeilingMeter& meter, const std::vector<Ceiling>& ceilings);

  void Take();

  // Call between the row's iterations. It leaves the row most of the time.
  void TakeIfDue();

  // Takes any turns that are still needed, and gives the demands their rates.
  void Conclude(std::vector<Demand>& demands);

 private:
  CeilingMeter& meter_;
  std::map<Ceiling, std::vector<double>> rates_;
  std::size_t turns_ = 0;
  double last_turn_seconds_ = 0;
  Stopwatch since_turn_;
};

// Sets the demand's rate from its ceiling's samples, and whether they agree well enough for a share.
void SetRate(Demand& demand, const std::vector<double>& samples);

}  // namespace clgauge

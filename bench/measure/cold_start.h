#pragma once

#include <cstdint>
#include <functional>

#include "execute/prepared_case.h"
#include "support/files.h"
#include "support/process.h"

// Times what a process pays only once. Drivers start up and read their cache settings once, so each sample
// takes a new process. Its driver cache is private, so that the user's is neither filled nor any help.
namespace clgauge {

// In the new process: measures the case once. `novelty` makes the source one that no cache has seen before.
ColdSample MeasureColdStart(DeviceContext& context, Case described, std::uint32_t novelty);

// Starts a process with that environment, which calls MeasureColdStart() for one case.
using StartCold = std::function<ColdSample(const Environment& environment, const ColdStart& start)>;

class ColdStarts {
 public:
  ColdStarts(StartCold start, Origin origin, std::size_t max_group_size);

  // One verified sample. Cached ones come from caches that earlier processes have filled, as a user's are.
  Timing Run();

  const Verdict& verdict() const { return verdict_; }

 private:
  ColdSample WithKeptCache() const;
  ColdSample FirstFromDriverCache() const;
  ColdSample FirstFromBinaryCache() const;

  StartCold start_;
  Origin origin_;
  ScratchDirectory kept_cache_;
  ColdStart kept_start_;
  bool has_run_ = false;
  Verdict verdict_;
};

}  // namespace clgauge

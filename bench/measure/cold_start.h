#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <random>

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

// Puts the built program where a later process with Origin::kBinaryCache finds it, unless it is there.
void SaveBinary(DeviceContext& context, const Program& program);

// A driver cache of clgauge's own.
struct DriverCache {
  ScratchDirectory folder;
  std::uint32_t novelty = std::random_device()();  // of the source that it holds
  double build_seconds = 0;                        // of the process that has filled it
};

class ColdStarts {
 public:
  // A start from source leaves its cache in `filled`, which saves a start from the driver's cache the process
  // that would fill one. So only cases with the same program and steps may share that.
  ColdStarts(StartCold start, Origin origin, std::size_t max_group_size,
             std::shared_ptr<DriverCache>& filled);

  // One verified sample. Cached ones come from caches that earlier processes have filled, as a user's are.
  Timing Run();

  const Verdict& verdict() const { return verdict_; }

 private:
  ColdSample Start() const;
  ColdSample FillNewCache();
  ColdSample FirstFromDriverCache();
  ColdSample FirstFromBinaryCache();

  StartCold start_;
  Origin origin_;
  std::size_t max_group_size_;
  std::shared_ptr<DriverCache>& filled_;
  std::shared_ptr<DriverCache> cache_;
  bool has_run_ = false;
  Verdict verdict_;
};

}  // namespace clgauge

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "execute/cache_flush.h"
#include "execute/prepared_case.h"
#include "measure/cold_start.h"
#include "measure/device_clock.h"
#include "model/measurement.h"
#include "model/selection.h"

namespace clgauge {

// Something to measure: a row of the suite, or a user's workload.
struct Measurand {
  std::string problem;  // measurands with equal ones share their inputs and wanted results
  std::function<Case(const Device&)> describe;
  std::optional<PlannedRow> suite_row;  // which can be rehearsed at a smaller size, and given smaller groups
  StartCold start_cold;
  bool is_aside = false;  // it runs between other measurands, which keep their inputs
};

Measurand MeasurandOf(const PlannedRow& row);

// What all measuring in one process shares.
class SamplingContext {
 public:
  SamplingContext(DeviceContext& device_context, double timeout_seconds, bool flushes_cache)
      : device_context(device_context), clock(device_context), timeout_seconds(timeout_seconds) {
    if (flushes_cache) flusher.emplace(device_context);
  }

  // Keeps the last one asked for that is not aside, and any that a sampler still holds.
  std::shared_ptr<Instance> InstanceFor(const std::string& name, const Problem& problem,
                                        bool is_aside = false);
  void DropLastInstance() { last_instance_.reset(); }

  DeviceContext& device_context;
  DeviceClock clock;
  double timeout_seconds;
  std::optional<CacheFlusher> flusher;
  std::function<void()> on_progress = [] {};  // called between pieces of work that the time-out applies to
  std::function<void()> make_room = [] {};    // called before a case that needs much of the memory
  std::map<std::string, std::shared_ptr<DriverCache>> driver_caches;  // by problem and program

 private:
  std::shared_ptr<Instance> last_instance_;
  std::map<std::string, std::weak_ptr<Instance>> instances_;
};

// Times one measurand. Members throw what Attempt() takes.
class Sampler {
 public:
  // Checks the limits and prepares the measurand. Then runs it once, verifies that, and poisons its outputs.
  Sampler(SamplingContext& context, const Measurand& measurand);

  // Runs one more iteration, and returns its time.
  double Iterate();

  // The iterations since the last call. There must be one.
  Repetition EndRepetition();

  // Iterates for that long, by the wall clock, and at least once.
  Repetition RepeatFor(double seconds);

  // One run, if a run takes longer than this. Where it can, it judges by the run that was verified first.
  std::optional<Repetition> RunIfLongerThan(double seconds);

  // Iterates for that long, by the wall clock, and keeps none of it.
  void WarmUp(double seconds);

  // What an iteration takes by the wall clock, with all that is done outside its timer.
  double Pace();

  // How much of an iteration is timed, and not spent on restoring buffers, launching or starting a process.
  double TimedShare();

  // Verifies the last iteration, and returns all but the repetitions.
  Measurement Finish();

  // The same without verifying, as the first run stands.
  Measurement Describe() const;

  // Makes Finish() fail unless a later iteration has written the outputs.
  void Poison();

  bool takes_new_process() const { return cold_starts_.has_value(); }
  bool sets_ceiling() const { return case_.problem.work.sets_ceiling; }
  bool needs_much_memory() const { return memory_share_ > 0.5; }
  double memory_share() const { return memory_share_; }  // of the device's or the host's, whichever is larger
  std::vector<Demand> Demands() const;

 private:
  void Prepare(const Measurand& measurand, const Device& device);
  Timing RunOnce();
  double SecondsOf(const Timing& timing) const;
  Repetition Summarized(const std::vector<Timing>& iterations) const;
  bool FirstRunIsTypical() const;
  std::vector<KernelTime> TimeEachKernel();

  SamplingContext& context_;
  bool is_of_suite_;
  Case case_;
  double memory_share_ = 0;
  std::shared_ptr<Instance> instance_;
  std::optional<PreparedCase> prepared_;
  std::optional<ColdStarts> cold_starts_;
  Verdict verdict_;
  std::optional<Timing> first_run_;
  double first_run_elapsed_ = 0;
  bool trusts_events_ = false;
  std::size_t iteration_count_ = 0;
  std::vector<Timing> iterations_;
};

}  // namespace clgauge

#include "analysis/tune/builders.h"

#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

#include "support/interrupt.h"

namespace clgauge::analysis {
namespace {

constexpr unsigned kMostBuilders = 4;   // each holds a context on the device
constexpr unsigned kReservedCores = 2;  // for the timing worker and its driver

}  // namespace

Builders::Builders(const WorkerSettings& settings, const Device& device) {
  const unsigned cores = std::max(std::thread::hardware_concurrency(), kReservedCores);
  const unsigned count =
      device.shares_host_memory || device.is_cpu() ? 0 : std::min(cores - kReservedCores, kMostBuilders);
  for (unsigned started = 0; started < count; ++started) {
    threads_.emplace_back([this, settings](const std::stop_token& stop) { Serve(stop, settings); });
  }
}

void Builders::Add(std::vector<Job> jobs) {
  const std::scoped_lock lock(mutex_);
  jobs_.insert(jobs_.begin(), std::move_iterator(jobs.begin()), std::move_iterator(jobs.end()));
  jobs_.resize(std::min(jobs_.size(), 2 * size()));
  has_jobs_.notify_all();
}

// A builder that fails only saves no more time: the timing worker meets the same fault, and reports it.
void Builders::Serve(const std::stop_token& stop, const WorkerSettings& settings) try {
  Worker worker(settings);
  for (;;) {
    std::unique_lock lock(mutex_);
    if (!has_jobs_.wait(lock, stop, [&] { return !jobs_.empty(); }) || stop.stop_requested()) return;
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job(worker);
  }
} catch (const std::exception&) {
  return;
} catch (const Interrupted&) {
  return;
}

}  // namespace clgauge::analysis

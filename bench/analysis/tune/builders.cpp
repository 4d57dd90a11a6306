#include "analysis/tune/builders.h"

#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

#include "support/interrupt.h"

namespace clgauge::analysis {

std::size_t SpareCores() {
  constexpr unsigned kReservedCores = 2;  // for the timing worker and its driver
  return std::max(std::thread::hardware_concurrency(), kReservedCores) - kReservedCores;
}

std::size_t SpareProcesses(const Device& device) {
  constexpr std::size_t kRoomForContext = std::size_t{1} << 30;  // a few times what one takes of the device
  if (device.shares_host_memory || device.is_cpu()) return 0;
  return std::min(SpareCores(), device.global_memory_bytes / kRoomForContext);
}

Builders::Builders(const WorkerSettings& settings, const Device& device, std::size_t sharers) {
  constexpr std::size_t kMostBuilders = 6;  // later proposals seldom outlive the next gain
  while (size() < std::min(SpareProcesses(device) / sharers, kMostBuilders))
    threads_.emplace_back([this, settings](const std::stop_token& stop) { Serve(stop, settings); });
}

void Builders::Stop() {
  for (std::jthread& thread : threads_) thread.request_stop();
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

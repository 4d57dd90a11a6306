#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "runner/client.h"

namespace clgauge::analysis {

// Beside those of the timing worker.
std::size_t SpareCores();
std::size_t SpareProcesses(const Device& device);  // none on a CPU device, whose kernels need all cores

// Workers on spare cores that build the next candidates, so that the timing worker finds them in the driver's
// cache.
class Builders {
 public:
  using Job = std::function<void(Worker&)>;

  // So many searches share the cores.
  Builders(const WorkerSettings& settings, const Device& device, std::size_t sharers);

  std::size_t size() const { return threads_.size(); }

  // The newest jobs are the most urgent, and those that have waited for long are dropped.
  void Add(std::vector<Job> jobs);

  // Each ends after the job that it has.
  void Stop();

 private:
  void Serve(const std::stop_token& stop, const WorkerSettings& settings);

  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::deque<Job> jobs_;
  std::vector<std::jthread> threads_;  // last, so that they end first
};

}  // namespace clgauge::analysis

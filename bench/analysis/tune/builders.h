#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "runner/client.h"

namespace clgauge::analysis {

// Workers on spare cores that build the next candidates, so that the timing worker finds them in the driver's
// cache. There are none for a CPU device, whose kernels need all cores.
class Builders {
 public:
  using Job = std::function<void(Worker&)>;

  Builders(const WorkerSettings& settings, const Device& device);

  std::size_t size() const { return threads_.size(); }

  // The newest jobs are the most urgent, and those that have waited for long are dropped.
  void Add(std::vector<Job> jobs);

 private:
  void Serve(const std::stop_token& stop, const WorkerSettings& settings);

  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::deque<Job> jobs_;
  std::vector<std::jthread> threads_;  // last, so that they end first
};

}  // namespace clgauge::analysis

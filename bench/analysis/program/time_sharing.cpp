#include "analysis/program/time_sharing.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <mutex>

#include "analysis/tune/builders.h"
#include "support/stopwatch.h"

namespace clgauge::analysis {
namespace {

// Kernels that are worked on one after the other.
struct Queue {
  std::vector<std::size_t> kernels;
  double weight = 0;
};

// The root of its share, since the work takes some time whatever it is for.
double WeightOf(const CostlyKernel& kernel) { return std::sqrt(kernel.share) + 1e-9; }

std::size_t MostAtOnce(const std::vector<CostlyKernel>& kernels, WorkerSettings worker) {
  constexpr std::size_t kProcessesOfKernel = 3;  // one that times, and two that build
  constexpr std::size_t kCopiesOfData = 8;       // on the host and on the device, to verify and to restore
  constexpr std::size_t kMostBytes = std::size_t{2} << 30;
  const auto device = kernels.empty() ? std::nullopt : kernels.front().captured.device;
  std::size_t bytes = 0;
  for (const CostlyKernel& kernel : kernels) {
    if (kernel.captured.device != device) return 1;
    for (const profile::DescribedLaunch& launch : kernel.captured.launches) bytes += launch.bytes;
  }
  if (!device || kernels.size() < 2 || bytes > kMostBytes || SpareCores() < kProcessesOfKernel) return 1;
  worker.device = *device;
  const Device facts = Worker(worker).device();
  if (kCopiesOfData * bytes > facts.global_memory_bytes) return 1;
  return 1 + SpareProcesses(facts) / kProcessesOfKernel;
}

std::vector<Queue> DealOut(const std::vector<CostlyKernel>& kernels, std::size_t most_queues) {
  std::vector<Queue> queues;
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    if (kernels[index].captured.launches.empty()) continue;
    if (queues.size() < most_queues) queues.emplace_back();
    Queue& lightest = *std::ranges::min_element(queues, {}, &Queue::weight);
    lightest.kernels.push_back(index);
    lightest.weight += WeightOf(kernels[index]);
  }
  return queues;
}

}  // namespace

void ShareTime(const std::vector<CostlyKernel>& kernels, const Allowance& whole, double shortest_seconds,
               const KernelWork& work) {
  const Stopwatch watch;
  const std::vector<Queue> queues = DealOut(kernels, MostAtOnce(kernels, whole.worker));
  const ScratchDirectory scratch;
  Allowance shared = whole;
  shared.sharers = queues.size();
  if (queues.size() > 1) ReplaceFile(shared.worker.turns_file = scratch.path() / "turns", "");
  std::mutex showing;

  const auto work_off = [&](Queue queue) {
    for (const std::size_t index : queue.kernels) {
      const profile::CapturedKernel& captured = kernels[index].captured;
      const double left = whole.seconds - watch.Seconds();
      if (index != queue.kernels.front() && left < shortest_seconds / 2) return;
      const double weight = WeightOf(kernels[index]);
      Allowance own = shared;
      own.worker.device = captured.device.value_or("");
      own.seconds = std::max(left * weight / queue.weight, std::min(shortest_seconds, left));
      own.progress = [&](std::string_view activity) {
        const std::scoped_lock lock(showing);
        whole.progress(fmt::format("{}: {}", captured.name, activity));
      };
      queue.weight -= weight;
      if (!work(index, own)) return;
    }
  };
  std::vector<std::future<void>> threads;
  threads.reserve(queues.size());
  for (const Queue& queue : queues) threads.push_back(std::async(std::launch::async, work_off, queue));
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace clgauge::analysis

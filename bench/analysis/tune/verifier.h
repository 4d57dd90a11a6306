#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/tune/variations.h"
#include "runner/client.h"
#include "source/client.h"

namespace clgauge::analysis {

// What a winner has been run on, besides the launches that it was tuned for.
struct Evidence {
  std::size_t launches = 0;
  std::set<Varied> varied;
  bool other_seed = false;
  std::vector<std::string> confined;  // the kernels that could not be tried at other sizes
};

// Holds tuned kernels against their originals. Each function gives the first disagreement, if there is one.
class Verifier {
 public:
  struct Settings {
    bool is_exact = false;                // results must agree in every bit
    std::function<bool()> has_time;       // for more than the first few trials
    std::vector<Workload> resized;        // as for VariationsOf()
    const Workload* imprecise = nullptr;  // the original with just the changes that give up precision, if any
  };

  // Both must outlive it.
  Verifier(Worker& worker, source::FrontEnd& front_end) : worker_(&worker), front_end_(&front_end) {}

  std::optional<RowError> CompareBits(const Workload& original, const Workload& tuned);

  // With the random fills drawn anew, and the tolerances of the user's checks.
  std::optional<RowError> TryOtherSeed(const Workload& original, const Workload& tuned, Evidence& evidence);

  // Tries each tier on other launches. One that is general, but could not be tried so, is confined.
  std::optional<RowError> TryOtherLaunches(const Workload& original, const Settings& settings,
                                           contract::Contract& contract, Evidence& evidence);

 private:
  std::optional<RowError> Compare(const Workload& original, Workload tuned, bool is_exact);
  std::optional<RowError> TryTier(const Workload& original, const Settings& settings,
                                  const contract::Contract& alone, Evidence& evidence);
  bool IsSound(const Workload& original);

  Worker* worker_;
  source::FrontEnd* front_end_;
};

}  // namespace clgauge::analysis

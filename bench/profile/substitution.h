#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/twins.h"
#include "support/files.h"
#include "support/process.h"

namespace clgauge::profile {

// What became of the launches of one contract's kernel. Those of a program that has no contract count with
// the nearest one of their name.
struct KernelUsage {
  const contract::Contract* contract = nullptr;  // its Substitution's
  std::uint64_t tuned = 0;                       // in a check: those that would have run tuned
  std::map<layer::Refusal, std::uint64_t> refused;
  std::optional<contract::Condition> failed_condition;  // of the most general tier, at the first such refusal
  std::string build_failure;

  // Of a check.
  std::uint64_t checked = 0;    // launches
  std::uint64_t unchecked = 0;  // of the sample, which could not be run on copies
  std::string difference;       // the first; empty if all tuned results were the original's
  std::string variation;        // likewise, between two runs of the original, by more than rounding

  std::uint64_t launches() const;
};

// One run of a program with tuned kernels:
//   Substitution substitution(contracts, Substitution::Mode::kUse);
//   Record({.program = program, .environment = substitution.environment()});  // or Launcher::Run()
//   for (const KernelUsage& usage : substitution.Finish()) ...
class Substitution {
 public:
  enum class Mode {
    kUse,
    // The program gets the originals' results. For a sample of the launches, the tuned kernel and the
    // original also run on copies. Their results must agree bit for bit, or within a description's default
    // tolerances if the tier has a permission or the original's own bits vary.
    kCheck,
  };

  // Builds the twins that the cache lacks. Throws UsageError if that or the temporary folder cannot be
  // written.
  Substitution(std::vector<contract::Contract> contracts, Mode mode);

  Environment environment() const;

  // One for each contract, after the run. The cache gets what the run has taught about drivers and binaries.
  std::vector<KernelUsage> Finish();

 private:
  void Learn(std::size_t entry, const layer::Usage& usage);

  std::vector<contract::Contract> contracts_;
  std::vector<BuiltTwins> twins_;
  ScratchDirectory folder_;
};

}  // namespace clgauge::profile

#include "analysis/causes/all.h"

namespace clgauge::analysis {

const std::vector<Cause>& Causes() {
  static const std::vector<Cause> all{
      causes::StrayAccess(),    causes::Uncoalesced(),   causes::AtomicContention(),
      causes::PrivateArray(),   causes::BankConflicts(), causes::GlobalAccumulator(),
      causes::NotVectorised(),  causes::SlowFunctions(), causes::Divergence(),
      causes::DoubleLiterals(), causes::AtCeiling(),     causes::TooFewWorkItems(),
      causes::WorkGroupSize(),  causes::RelaxedMath(),   causes::VariableArguments(),
      causes::Aliasing(),       causes::LoopOverhead(),  causes::WorkPerItem(),
      causes::CompileTime(),    causes::Transfers(),     causes::LaunchOverhead(),
  };
  return all;
}

}  // namespace clgauge::analysis

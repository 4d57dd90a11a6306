#pragma once

#include "analysis/causes/cause.h"

// Each is defined in the file of its id.
namespace clgauge::analysis::causes {

Cause StrayAccess();
Cause Uncoalesced();
Cause AtomicContention();
Cause PrivateArray();
Cause BankConflicts();
Cause GlobalAccumulator();
Cause NotVectorised();
Cause SlowFunctions();
Cause Divergence();
Cause DoubleLiterals();
Cause AtCeiling();
Cause TooFewWorkItems();
Cause WorkGroupSize();
Cause RelaxedMath();
Cause VariableArguments();
Cause Aliasing();
Cause LoopOverhead();
Cause WorkPerItem();
Cause CompileTime();
Cause Transfers();
Cause LaunchOverhead();

}  // namespace clgauge::analysis::causes

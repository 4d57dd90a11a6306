#pragma once

#include "analysis/experiments/experiment.h"

// The schedules and the edits of source/ as experiments, the best guess first. Whether one fits the kernel
// shows when it is applied.
namespace clgauge::analysis {

Experiments KeepSumsInRegisters(const Subject& subject);
Experiments RestrictPointers(const Subject& subject);
Experiments SwapDimensions(const Subject& subject);
Experiments MultiplyPowers(const Subject& subject);
Experiments UseFloatLiterals(const Subject& subject);
Experiments PadLocalArrays(const Subject& subject);
Experiments MovePrivateArrays(const Subject& subject);
Experiments GatherAtomics(const Subject& subject);
Experiments CombineAtomics(const Subject& subject);
Experiments ReduceInGroups(const Subject& subject);
Experiments UnstrideLoop(const Subject& subject);
Experiments ShareSums(const Subject& subject);
Experiments UnrollLoops(const Subject& subject);
Experiments SearchByHalves(const Subject& subject);
Experiments DivideByMultiplying(const Subject& subject);
Experiments NarrowIndices(const Subject& subject);

// First the arguments that bound a loop or divide, then all whole numbers.
Experiments FixArguments(const Subject& subject);

// Each work-item does the work of several, which go through the kernel's loops together. On a CPU these are
// the lanes of its vectors, and a group that works together becomes one work-item.
Experiments CoarsenWorkItems(const Subject& subject);

// For a GPU: tiles in local memory, wide accesses, or groups that do the work of several.
Experiments WorkInTiles(const Subject& subject);

// Parts of those two, for kernels with barriers: the first on a CPU, the second on a GPU.
Experiments RunWholeGroups(const Subject& subject);
Experiments MergeGroups(const Subject& subject);

// With the global size rounded up where need be.
Experiments ChooseLocalSizes(const Subject& subject);

// One and then the other, for a cause that neither cures alone.
Experiment Stacked(const Experiment& first, const Experiment& second);

}  // namespace clgauge::analysis

#include "reference/atomics.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reference/parallel.h"
#include "tests/reference/hard_histogram.h"
#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::atomics {
namespace {

TEST(Atomics, OraclePutsAValueOnAnEdgeInTheLastBinThatStartsThere) {
  const std::vector values{0.0F, 0.25F, 0.5F, 0.5F, 0.75F};
  const std::vector edges{0.0F, 0.5F, 0.5F, 1.0F};
  EXPECT_THAT(Oracle(values, edges), testing::ElementsAre(2, 0, 3));
}

TEST(Atomics, TbbFindsTheBinOnAndBesideEveryEdge) {
  for (const std::size_t bins : {1, 2, 10, 131, 5000}) {
    const HardHistogram hard(bins);
    const CpuLayout layout(bins);
    ForEachInstructionSet([&] {
      std::vector<std::uint32_t> counts(bins, 7);
      std::vector<std::uint32_t> table(layout.table_words(), 7);
      std::vector<std::uint32_t> histograms(layout.pitch * ThreadCount(), 7);
      Tbb(hard.values, hard.edges, counts, table, histograms);
      EXPECT_EQ(counts, Oracle(hard.values, hard.edges)) << bins << " bins";
    });
  }
}

}  // namespace
}  // namespace clgauge::reference::atomics

#include "contract/text/file.h"

#include <boost/algorithm/string/replace.hpp>
#include <gmock/gmock.h>

#include "support/errors.h"
#include "tests/common/program.h"
#include "tests/contract/random_terms.h"

namespace clgauge::contract {
namespace {

using Files = std::map<std::string, std::string>;

std::vector<Contract> SomeContracts(unsigned seed) {
  test::RandomTerms random(seed);
  Contract contract{.kernel = "k",
                    .identity = IdentityOf("source", {{"a b.h", "1"}}, "-DS=\"é\\\\\"", "a \"device\"", ""),
                    .binaries = {"0123456789abcdef"},
                    .proven_group = 512,
                    .parameters = test::RandomTerms::Parameters(),
                    .tiers = {{"k_tuned_fixed", random.Terms()}, {"k_tuned", random.Terms()}},
                    .source = "kernel void k() {}\n",
                    .added_options = "-w"};
  contract.tiers[0].terms.Require(Equals{SignedArgument(2), -(std::int64_t{1} << 62) - 1});
  Contract namesake = contract;
  namesake.source += "// of another program\n";
  return {contract, namesake};
}

std::vector<Contract> Parsed(const Files& files) {
  return ParseContracts(files.at(kContractsFile), [&](const std::string& name) { return files.at(name); });
}

TEST(ContractsFile, GivesBackWhatWasStored) {
  for (unsigned seed = 0; seed < 50; ++seed)
    EXPECT_EQ(Parsed(StoredFiles(SomeContracts(seed))), SomeContracts(seed));
  EXPECT_THAT(Parsed(StoredFiles({})), testing::IsEmpty());
}

// The checksum covers the stored spelling of the values, so that may never change within a format.
TEST(ContractsFile, OpensAsItWasReleased) {
  const std::vector<Contract> contracts =
      ReadContracts(test::SourcePath() / "tests/released/0.3.0/network-tuned");
  ASSERT_EQ(contracts.size(), 1);
  ASSERT_EQ(contracts[0].tiers.size(), 2);
  EXPECT_THAT(contracts[0].tiers[0].terms.conditions,
              testing::Contains(Condition(Equals{SignedArgument(3), 384})));
  EXPECT_THAT(contracts[0].tiers[1].terms.conditions, testing::Contains(Condition(Disjoint{0, 2})));
}

TEST(ContractsFile, SurvivesACheckoutOnWindows) {
  Files files = StoredFiles(SomeContracts(1));
  for (auto& [name, text] : files) text = "\xef\xbb\xbf" + boost::replace_all_copy(text, "\n", "\r\n");
  EXPECT_EQ(Parsed(files).at(1).tiers, SomeContracts(1).at(1).tiers);
}

TEST(ContractsFile, IsRefusedOrUnchangedAfterDamageToAnyByte) {
  const std::vector<Contract> contracts{SomeContracts(1).front()};
  const Files stored = StoredFiles(contracts);
  for (const auto& [name, text] : stored) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      Files damaged = stored;
      damaged[name][at] ^= 1;
      try {
        ASSERT_EQ(Parsed(damaged), contracts) << name << " at " << at;
      } catch (const UsageError&) {
        continue;
      }
    }
  }
}

}  // namespace
}  // namespace clgauge::contract

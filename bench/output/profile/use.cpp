#include "output/profile/use.h"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "contract/text/words.h"
#include "output/profile/report.h"
#include "support/table.h"
#include "support/text.h"

namespace clgauge {
namespace {

using layer::Refusal;
using profile::KernelUsage;

std::string ReasonFor(Refusal refusal, const KernelUsage& usage) {
  const contract::Contract& contract = *usage.contract;
  const std::string failure = OneLine(usage.build_failure.substr(0, usage.build_failure.find('\n')));
  switch (refusal) {
    case Refusal::kOtherDevice:
      return "it was tuned for another device, " + OneLine(contract.identity.device);
    case Refusal::kUnknownProgram:
      return "its program came from a binary or a source that is not known to be the tuned one's";
    case Refusal::kOtherSource:
      return "its source has changed since it was tuned";
    case Refusal::kOtherIncludes:
      return "an included file has changed since it was tuned";
    case Refusal::kOtherOptions:
      return fmt::format("it was tuned with other build options, '{}'", OneLine(contract.identity.options));
    case Refusal::kOtherDriver:
      if (failure.empty())
        return "the tuned kernel is not built for this driver; the next run builds it if it can";
      [[fallthrough]];
    case Refusal::kNotBuilt:
      return "the tuned kernel does not build: " + failure;
    case Refusal::kNotLoaded:
      return "the driver refused the tuned kernel's binary";
    case Refusal::kInCallback:
      return "it was launched from a callback, when the tuned kernel was not at hand";
    case Refusal::kUnknownArgument:
      return "an argument is not of the kind that it was tuned for, or comes from an extension";
    case Refusal::kConditions:
      if (!usage.failed_condition) return "the tuned kernel cannot take that range";
      return "the tuned kernel requires that " +
             OneLine(InWords(*usage.failed_condition, contract.parameters));
    case Refusal::kMayBeInvalid:
      return "it was the first launch with a group beyond the limits that the driver reports";
    case Refusal::kNotEnqueued:
      return "the driver refused the tuned kernel's launch";
  }
  return "";
}

std::multimap<std::uint64_t, Refusal, std::greater<>> MostFrequentFirst(const KernelUsage& usage) {
  std::multimap<std::uint64_t, Refusal, std::greater<>> ranked;
  for (const auto& [refusal, count] : usage.refused) ranked.emplace(count, refusal);
  return ranked;
}

std::string ResultOfCheck(const KernelUsage& usage) {
  if (!usage.difference.empty()) return "DIFFERENT";
  if (!usage.variation.empty()) return "the original varies";
  return usage.checked > 0 ? "the same" : "";
}

}  // namespace

std::string RefusalsInWords(const KernelUsage& usage) {
  std::vector<std::string> reasons;
  for (const auto& [count, refusal] : MostFrequentFirst(usage))
    reasons.push_back(
        fmt::format("for {}, {}", Counted(count, "launch", "launches"), ReasonFor(refusal, usage)));
  return Join(reasons, "; ");
}

std::string WhyNoneWasTuned(const std::vector<KernelUsage>& kernels, const profile::Loading& loading) {
  if (kernels.empty()) return "the folder has no tuned kernel";
  const KernelUsage& busiest = *std::ranges::max_element(kernels, {}, &KernelUsage::launches);
  if (busiest.launches() > 0) {
    return fmt::format("{} ran as it is: {}", OneLine(busiest.contract->kernel),
                       ReasonFor(MostFrequentFirst(busiest).begin()->second, busiest));
  }
  if (std::string obstacle = WhyLayerCannotLoad(loading); !obstacle.empty()) return obstacle;
  return fmt::format("no launch of {}{} was seen", OneLine(busiest.contract->kernel),
                     kernels.size() > 1 ? " or of another tuned kernel" : "");
}

std::string CheckReport(const std::vector<KernelUsage>& kernels) {
  Table table{{{"kernel"},
               {"launches", Align::kRight},
               {"tuned", Align::kRight},
               {"compared", Align::kRight},
               {"results"}}};
  std::string notes;
  for (const KernelUsage& usage : kernels) {
    const std::string name = OneLine(usage.contract->kernel);
    const auto grouped = [](std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); };
    table.rows.push_back({name, grouped(usage.launches()), grouped(usage.tuned), grouped(usage.checked),
                          ResultOfCheck(usage)});
    const auto note = [&](std::string_view what, const std::string& detail) {
      if (!detail.empty()) notes += Wrap(fmt::format("{} {}: {}.", name, what, detail));
    };
    note("differs from the original", usage.difference);
    note("cannot be judged, since two runs of the original differ", usage.variation);
    note("would run as it is", RefusalsInWords(usage));
    note("could not always be run on copies",
         usage.unchecked > 0 ? Counted(usage.unchecked, "launch", "launches") + " of the sample failed" : "");
  }
  return Wrap(
             "The program got the originals' results. Tuned kernels ran on copies, for a sample of the "
             "launches.") +
         '\n' + table.Aligned("  ") + (notes.empty() ? "" : '\n' + notes);
}

}  // namespace clgauge

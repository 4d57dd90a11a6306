#include "analysis/tune/contracts.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "contract/text/words.h"
#include "description/through_contract.h"
#include "opencl/source.h"
#include "support/text.h"

namespace clgauge::analysis {
namespace {

using contract::Contract;
using contract::Expression;

// With its includes in place.
std::string WholeText(const Program& program) {
  std::string text;
  for (const std::string& line : Split(opencl::SourceOf(program).text, '\n')) {
    if (!line.starts_with("#line ")) text += line.substr(0, line.find_last_not_of('\r') + 1) + '\n';
  }
  return Trim(text) + '\n';
}

std::string FreeName(const std::string& wanted, const std::string& text) {
  std::string name = wanted;
  for (int number = 2; text.find(name) != std::string::npos; ++number) name = wanted + std::to_string(number);
  return name;
}

contract::Terms TermsFor(const Version& version, const std::string& kernel) {
  const auto of = [&](const std::string& name) {
    return version.terms.contains(name) ? version.terms.at(name) : contract::Terms();
  };
  return Compose(of(kernel), of(""));
}

Contract ContractOf(source::FrontEnd& front_end, const Device& device, const Workload& original,
                    const std::string& kernel, const std::vector<Version>& versions) {
  const Program& program = ProgramOf(original, kernel);
  Contract contract{
      .kernel = kernel,
      .identity = IdentityOf(program, device),
      .parameters = ParametersOf(front_end, original, kernel),
      .added_options =
          Trim(ProgramOf(*versions.front().workload, kernel).options.substr(program.options.size()))};
  const std::string host = WholeText(program);
  std::string copies;
  // From the most general, which gets the plain name.
  for (const Version& version : std::views::reverse(versions)) {
    const contract::Terms terms = TermsFor(version, kernel);
    const bool is_changed =
        version.terms.contains(kernel) || (!contract.added_options.empty() && contract.tiers.empty());
    if (!is_changed || (!contract.tiers.empty() && contract.tiers.front().terms == terms)) continue;
    const std::string name =
        FreeName(kernel + (contract.tiers.empty() ? "_tuned" : "_tuned_special"), host + copies);
    copies +=
        OrUnsupported(front_end.Beside(ProgramOf(*version.workload, kernel), kernel, name, host + copies));
    contract.tiers.insert(contract.tiers.begin(), {name, terms});
  }
  contract.source = fmt::format("{}\n#ifndef {}\n{}\n#endif\n", host, contract::kOriginalOnly, copies);
  return contract;
}

std::string Comment(const std::string& paragraph, const std::string& lead = "") {
  constexpr std::size_t kWidth = 106;
  std::string comment;
  std::string line = "//" + lead;
  for (const std::string& word : Split(OneLine(paragraph), ' ')) {
    if (line.size() + word.size() > kWidth)
      comment += std::exchange(line, "//" + std::string(lead.size(), ' ')) + '\n';
    line += ' ' + word;
  }
  return comment + line + (line.ends_with('\\') ? ".\n" : "\n");
}

bool FixesAny(const contract::Terms& terms,
              const std::function<bool(const Expression&, std::int64_t)>& counts) {
  return std::ranges::any_of(terms.conditions, [&](const contract::Condition& condition) {
    const auto* equals = std::get_if<contract::Equals>(&condition);
    return equals != nullptr && equals->right.is_constant() && counts(equals->left, equals->right.value);
  });
}

}  // namespace

bool FixesValue(const contract::Terms& terms) {
  return FixesAny(terms, [](const Expression& fixed, std::int64_t value) {
    return fixed.is_of_argument() || (fixed.kind == Expression::Kind::kGlobalSize && value > 1);
  });
}

bool FixesWhatVaried(const contract::Terms& terms, const profile::Varied& varied) {
  return FixesAny(terms, [&](const Expression& fixed, std::int64_t value) {
    using enum Expression::Kind;
    if (fixed.is_of_argument()) return std::ranges::count(varied.arguments, fixed.index()) > 0;
    const bool is_size =
        (varied.global && fixed.kind == kGlobalSize) || (varied.local && fixed.kind == kLocalSize);
    return (is_size && value > 1) || (varied.offset && fixed.kind == kGlobalOffset);
  });
}

void RequireReplaceable(source::FrontEnd& front_end, const Workload& workload, const std::string& kernel) {
  const std::vector<const Launch*> launches = LaunchesOf(workload, kernel);
  if (std::ranges::any_of(launches,
                          [&](const Launch* launch) { return launch->program != launches.front()->program; }))
    throw Unsupported("two programs have a kernel of that name");
  const Program& program = ProgramOf(workload, kernel);
  const std::string host = WholeText(program);
  OrUnsupported(front_end.Beside(program, kernel, FreeName(kernel + "_tuned", host), host));
}

std::vector<Contract> ContractsOf(source::FrontEnd& front_end, const Device& device, const Workload& original,
                                  const std::vector<Version>& versions) {
  std::vector<Contract> contracts;
  std::set<std::string> seen;
  for (const Launch* launch : LaunchesOf(original)) {
    if (!seen.insert(launch->kernel).second) continue;
    const auto edits = [&](const Version& version) { return version.terms.contains(launch->kernel); };
    try {
      Contract contract = ContractOf(front_end, device, original, launch->kernel, versions);
      if (!contract.tiers.empty()) contracts.push_back(std::move(contract));
    } catch (const Unsupported&) {
      if (std::ranges::any_of(versions, edits)) throw;  // another can do without the new options
    }
  }
  return contracts;
}

void ConfineToLaunches(const Workload& workload, std::size_t tier, Contract& contract) {
  constexpr std::size_t kMostTiers = 16;
  std::vector<Expression> leaves{contract::Dimensions()};
  for (std::size_t d = 0; d < LaunchesOf(workload, contract.kernel).front()->global.size(); ++d)
    leaves.insert(leaves.end(), {contract::GlobalSize(d), contract::LocalSize(d), contract::GlobalOffset(d)});
  for (std::size_t index = 0; index < contract.parameters.size(); ++index) {
    const contract::Parameter& parameter = contract.parameters[index];
    if (parameter.is_scalar() && !parameter.fields[0].number.is_floating())
      leaves.push_back(contract::SignedArgument(index));
  }
  std::vector<contract::Tier> confined;
  for (const Launch* launch : LaunchesOf(workload, contract.kernel)) {
    const DescribedCall call(*launch, workload.AllBuffers());
    contract::Tier one = contract.tiers[tier];
    if (launch->global.size() != LaunchesOf(workload, contract.kernel).front()->global.size()) continue;
    for (const Expression& leaf : leaves)
      one.terms.Require(contract::Equals{leaf, Evaluate(leaf, call.get()).value()});
    if (confined.size() < kMostTiers && std::ranges::count(confined, one) == 0)
      confined.push_back(std::move(one));
  }
  const auto place = contract.tiers.erase(contract.tiers.begin() + static_cast<std::ptrdiff_t>(tier));
  contract.tiers.insert(place, confined.begin(), confined.end());
}

void AddOpeningComment(Contract& contract) {
  const std::string options = contract.BuildOptions();
  std::string comment = Comment(fmt::format(
      "{} as it was written, and below it what clgauge has tuned. That is for {} alone, and for a build with "
      "{}. At each "
      "launch take the first case that holds; work_dim, global, local and offset are those of the original's "
      "launch, "
      "and local is 0 where the driver chooses.",
      contract.kernel, contract.identity.device, options.empty() ? "no options" : "the options " + options));
  for (const contract::Tier& tier : contract.tiers) {
    comment += Comment(
        fmt::format("{}. Results may differ {}.", InWords(tier, contract), InWords(tier.terms.permission)),
        "  -");
  }
  comment += Comment(fmt::format("otherwise launch {} as before.", contract.kernel), "  -");
  contract.source = comment + '\n' + contract.source;
}

}  // namespace clgauge::analysis

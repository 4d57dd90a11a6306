#include "description/through_contract.h"

#include <algorithm>
#include <map>
#include <string>
#include <variant>

#include <fmt/format.h>

namespace clgauge {
namespace {

contract::Memory MemoryOf(const std::string& name, const std::vector<WorkloadBuffer>& buffers) {
  const WorkloadBuffer* buffer = FindBuffer(buffers, name);
  if (buffer == nullptr) return {};
  const auto whole = std::ranges::find(buffers, buffer->whole(), &WorkloadBuffer::name);
  return {.root = static_cast<std::uintptr_t>(whole - buffers.begin()) + 1,
          .begin = buffer->view ? buffer->view->byte_offset : 0,
          .bytes = buffer->bytes()};
}

Argument ArgumentOf(contract::ArgumentRule::Type type, std::int64_t value) {
  using enum contract::ArgumentRule::Type;
  if (type == kLocalMemory) return LocalMemory{static_cast<std::size_t>(value)};
  return type == kLong ? ScalarOf(value) : ScalarOf(static_cast<std::uint32_t>(value));
}

void SendToTier(const contract::Contract& contract, const contract::Choice& choice,
                const std::string& program, Launch& launch, Procedure& procedure) {
  const contract::Tier& tier = contract.tiers[choice.tier];
  Redirect(tier.terms.rule, choice.dispatch, launch);
  std::vector<std::string> names = procedure.parameter_names[{launch.program, launch.kernel}];
  names.resize(launch.arguments.size());
  for (const contract::ArgumentRule& argument : tier.terms.rule.arguments)
    names[argument.index] = argument.name;
  launch.kernel = tier.kernel;
  launch.program = program;
  procedure.parameter_names[{launch.program, launch.kernel}] = std::move(names);
  if (!procedure.other_programs.contains(program)) procedure.other_programs[program] = TunedProgram(contract);
}

}  // namespace

DescribedCall::DescribedCall(const Launch& launch, const std::vector<WorkloadBuffer>& buffers)
    : range_{.dimensions = launch.global.size()} {
  std::ranges::copy(launch.global, range_.global.begin());
  std::ranges::copy(launch.local, range_.local.begin());
  std::ranges::copy(launch.offset, range_.offset.begin());
  for (const Argument& argument : launch.arguments) {
    contract::CallArgument& seen = arguments_.emplace_back();
    if (const auto* scalar = std::get_if<Scalar>(&argument)) seen.value = scalar->bytes;
    if (const auto* local = std::get_if<LocalMemory>(&argument)) seen.memory.bytes = local->bytes;
    if (const auto* name = std::get_if<std::string>(&argument)) seen.memory = MemoryOf(*name, buffers);
  }
}

void Redirect(const contract::LaunchRule& rule, const contract::Dispatch& dispatch, Launch& launch) {
  if (!rule.keeps_range()) {
    const contract::NdRange& range = dispatch.range;
    const auto extent = [&](const contract::NdRange::Sizes& sizes) {
      const auto used = std::span(sizes).first(range.dimensions);
      return std::ranges::max(used) == 0 ? Extent() : Extent(used.begin(), used.end());
    };
    launch.global = extent(range.global);
    launch.local = range.has_local() ? extent(range.local) : Extent();
    launch.offset = extent(range.offset);
  }
  for (std::size_t set = 0; set < rule.arguments.size(); ++set) {
    const contract::ArgumentRule& argument = rule.arguments[set];
    launch.arguments.resize(std::max(launch.arguments.size(), argument.index + 1));
    launch.arguments[argument.index] = ArgumentOf(argument.type, dispatch.values[set]);
  }
}

contract::Identity IdentityOf(const Program& program, const Device& device) {
  std::string source;
  std::map<std::string, std::string> included = program.texts;
  for (const std::string& file : program.files) {
    source += program.texts.at(file);
    included.erase(file);
  }
  return contract::IdentityOf(source + program.epilogue, included, program.options, device.name,
                              device.board);
}

Program TunedProgram(const contract::Contract& contract) {
  const std::string file = contract.kernel + "_tuned.cl";
  return {.options = contract.BuildOptions(), .files = {file}, .texts = {{file, contract.source}}};
}

std::size_t ApplyContracts(const std::vector<contract::Contract>& contracts, const Device& device,
                           Workload& workload) {
  Procedure& procedure = workload.procedure;
  std::map<std::string, contract::Identity> identities{{"", IdentityOf(procedure.program, device)}};
  for (const auto& [name, program] : procedure.other_programs) identities[name] = IdentityOf(program, device);
  const std::vector<WorkloadBuffer> buffers = workload.AllBuffers();
  std::size_t tuned = 0;
  for (WorkloadStep& step : procedure.steps) {
    auto* launch = std::get_if<Launch>(&step);
    if (launch == nullptr) continue;
    const auto contract = std::ranges::find_if(contracts, [&](const contract::Contract& one) {
      return one.kernel == launch->kernel && one.identity == identities.at(launch->program);
    });
    if (contract == contracts.end()) continue;
    const std::optional<contract::Choice> choice = Choose(*contract, DescribedCall(*launch, buffers).get());
    if (!choice) continue;
    SendToTier(*contract, *choice, fmt::format("tuned {}", contract - contracts.begin()), *launch, procedure);
    ++tuned;
  }
  return tuned;
}

}  // namespace clgauge

#include "profile/pinned_rates.h"

#include <cstdlib>
#include <exception>

#include "profile/selector.h"
#include "results/keys.h"
#include "results/read.h"
#include "results/row_name.h"
#include "support/files.h"
#include "support/process.h"

namespace clgauge::profile {

std::optional<PinnedRates> MeasurePinnedRates(const Device& device) try {
  constexpr double kTimeoutSeconds = 30;
  if (std::getenv(results::kNoCeilingsVariable) != nullptr) return std::nullopt;
  const std::optional<std::string> selector = SelectorOf(device);
  if (!selector) return std::nullopt;
  const ScratchDirectory scratch;
  const std::filesystem::path file = scratch.path() / "transfer.json";
  const Command command{.words = {OwnExecutable(), "--device", *selector, "--no-ceilings",
                                  "--benchmark_filter=^transfer/pinned/", "--set", "bytes=33554432",
                                  "--benchmark_min_time=0.05", "--benchmark_out=" + file.string()}};
  if (!RunCommand(command, kTimeoutSeconds).exit.ok()) return std::nullopt;

  PinnedRates rates;
  for (const results::Row& row : results::ReadDocument(file).rows) {
    const auto name = results::RowName::Parse(row.name);
    if (!name || !row.IsTimedRepetition()) continue;
    (name->Value("direction") == "upload" ? rates.upload : rates.download) =
        row.fields.Number(results::row_key::kBytesPerSecond).value_or(0);
  }
  return rates.upload > 0 && rates.download > 0 ? std::optional(rates) : std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;  // one finding is not worth the whole report
}

}  // namespace clgauge::profile

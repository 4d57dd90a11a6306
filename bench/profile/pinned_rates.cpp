#include "profile/pinned_rates.h"

#include <exception>

#include "results/keys.h"
#include "results/read.h"
#include "results/row_name.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/process.h"
#include "support/stopwatch.h"
#include "support/terminal.h"

namespace clgauge::profile {
namespace {

std::optional<PinnedRates> RatesIn(const results::Document& document) {
  PinnedRates rates;
  for (const results::Row& row : document.rows) {
    const auto name = results::RowName::Parse(row.name);
    if (!name || !row.IsTimedRepetition()) continue;
    (name->Value("direction") == "upload" ? rates.upload : rates.download) =
        row.fields.Number(results::row_key::kBytesPerSecond).value_or(0);
  }
  return rates.upload > 0 && rates.download > 0 ? std::optional(rates) : std::nullopt;
}

}  // namespace

std::optional<PinnedRates> MeasurePinnedRates(const Device& device) try {
  constexpr double kMostSeconds = 6;
  const Stopwatch taken;
  const ScratchDirectory scratch;
  const std::filesystem::path file = scratch.path() / "transfer.json";
  ShowProgress("measuring transfers from pinned memory, for the report");
  // The name of one of several like cards selects none.
  for (const std::string& selector : {device.name, std::string(ToString(device.type))}) {
    const Command command{.words = {OwnExecutable(), "--device", selector, "--no-ceilings",
                                    "--benchmark_filter=^transfer/pinned/", "--set", "bytes=33554432",
                                    "--benchmark_min_time=0.05", "--benchmark_out=" + file.string()}};
    if (taken.Seconds() > kMostSeconds || !RunCommand(command, kMostSeconds - taken.Seconds()).exit.ok())
      continue;
    const results::Document document = results::ReadDocument(file);
    if (document.context.Text(results::context_key::kDevice) == device.name) return RatesIn(document);
  }
  return std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;  // one finding is not worth the whole report
} catch (const Interrupted&) {
  ResumeAfterInterrupt();
  return std::nullopt;
}

}  // namespace clgauge::profile

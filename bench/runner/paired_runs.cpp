#include "runner/paired_runs.h"

#include <algorithm>
#include <memory>
#include <random>

#include "execute/attempt.h"

namespace clgauge {
namespace {

struct Contender {
  std::size_t row = 0;
  std::unique_ptr<Sampler> sampler;
  std::vector<Repetition> repetitions;
};

void End(Contender& contender, const RowListener& listener) {
  Measurement measurement = contender.sampler->Finish();
  measurement.repetitions = std::move(contender.repetitions);
  listener.ends(contender.row, measurement);
}

}  // namespace

void RunPaired(SamplingContext& context, const std::vector<Measurand>& measurands, const Rounds& rounds,
               const RowListener& listener) {
  std::vector<Contender> contenders;
  for (std::size_t row = 0; row < measurands.size(); ++row) {
    listener.begins(row);
    Contender contender{.row = row};
    if (const auto error = AttemptRecoverable(
            [&] { contender.sampler = std::make_unique<Sampler>(context, measurands[row]); })) {
      listener.ends(row, {.error = error});
    } else if (const auto long_run = contender.sampler->RunIfLongerThan(rounds.give_up_seconds)) {
      Measurement measurement = contender.sampler->Describe();
      measurement.repetitions = {*long_run};
      listener.ends(row, measurement);
    } else {
      contenders.push_back(std::move(contender));
    }
  }

  std::mt19937 random(std::random_device{}());
  for (std::size_t round = 1; round <= rounds.count; ++round) {
    std::ranges::shuffle(contenders, random);
    for (Contender& contender : contenders) {
      listener.begins(contender.row);
      // They share their outputs, so each is verified before the next has its turn.
      if (round == rounds.count && measurands.size() > 1) contender.sampler->Poison();
      contender.repetitions.push_back(contender.sampler->RepeatFor(rounds.seconds));
      if (round == rounds.count) End(contender, listener);
    }
  }
}

}  // namespace clgauge

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/document.h"

namespace clgauge::tracking {

// The kind of machine that a result's context describes. Times are comparable only within one kind.
struct Machine {
  explicit Machine(const results::Fields& context);

  // Whether nothing that both of them know tells them apart.
  bool Matches(const Machine& other) const;

  // How many of the facts that may be unknown are known.
  int Detail() const;

  // What could tell this machine from one with the same device, in a few words each.
  std::vector<std::string> Traits() const;

  std::string platform;
  std::string device;
  std::string cpu_count;
  std::optional<std::string>
      caches;  // in other projects' files, where they stand in for a model that is not named
  // Files of 0.1.0 lack the last two, and on Arm the first as well.
  std::optional<std::string> cpu;
  std::optional<std::string> board;
  std::optional<double> memory_bytes;
};

// Whether this is a key of a context that only newer files have, so that its absence says nothing.
bool IsOptionalMachineKey(std::string_view key);

// Sorts the machines' places into kinds, in the order of first appearance. One that says too little to
// choose between two kinds joins neither.
std::vector<std::vector<std::size_t>> GroupByKind(const std::vector<Machine>& machines);

}  // namespace clgauge::tracking

#pragma once

#include <string>
#include <vector>

#include "contract/contract.h"

// A contract's terms for people to read.
namespace clgauge::contract {

using Parameters = std::vector<Parameter>;

// "ceil(global[0] / 4)", where global, local and offset are the original launch's.
std::string InWords(const Expression& expression, const Parameters& parameters);

// "n is a multiple of 4"
std::string InWords(const Condition& condition, const Parameters& parameters);

// One for each, but those about overlap are told together.
std::vector<std::string> InWords(const std::vector<Condition>& conditions, const Parameters& parameters);

// "global size (ceil(global[0] / 4)), local size (64)...". Empty if the launch stays as it is.
std::string InWords(const LaunchRule& rule, const Parameters& parameters);

// How results may differ: "by rounding".
std::string InWords(Permission permission);

// What a host does for one tier, as a sentence without its full stop.
std::string InWords(const Tier& tier, const Contract& contract);

}  // namespace clgauge::contract

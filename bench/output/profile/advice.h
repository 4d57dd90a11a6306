#pragma once

#include <string>
#include <vector>

#include "profile/findings.h"

namespace clgauge {

// A profile's finding in words.
struct Advice {
  std::string headline;
  std::string text;    // what was seen, and the cure
  std::string family;  // that measures it; empty if none does
};

Advice AdviseOn(const profile::Bottleneck& finding, const profile::Profile& profile);

// The commands that capture and diagnose a kernel of the program that `words` run.
std::vector<std::string> DiagnosingCommands(const std::string& kernel, const std::vector<std::string>& words);

}  // namespace clgauge

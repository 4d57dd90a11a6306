#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "tracking/checkout.h"

namespace clgauge::cli {

// `options`, then --build, --exe and the benchmark's flags after "--".
std::vector<Option> WithBuildOptions(std::vector<Option> options, tracking::Recipe* recipe,
                                     std::vector<std::string>* flags);

}  // namespace clgauge::cli

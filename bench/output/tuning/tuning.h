#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/tune/tuning.h"
#include "output/sections.h"

// What `tune` found, for people and for programs.
namespace clgauge::output {

// Where the winner has been written.
struct TunedFiles {
  std::filesystem::path description;
  std::filesystem::path patch;
  std::filesystem::path page;
};

// The answer first. With `cuts_patch`, a long patch is left to its file.
std::vector<Section> TuningSections(const analysis::Tuning& tuning, const TunedFiles& files, bool cuts_patch);

std::string TuningJson(const analysis::Tuning& tuning, const TunedFiles& files);
std::string TuningPage(const analysis::Tuning& tuning, const TunedFiles& files);

// "tile", or "blur: coarsen" where several kernels have an axis of that name.
std::string AxisTitle(const analysis::Tuning& tuning, const analysis::Tuning::Axis& axis);

}  // namespace clgauge::output

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/program/tune_program.h"
#include "analysis/tune/tuning.h"
#include "output/sections.h"
#include "support/json_writer.h"

// What `tune` found, for people and for programs.
namespace clgauge::output {

// Where the winner has been written.
struct TunedFiles {
  std::filesystem::path folder;
  std::filesystem::path description;  // none for a program
  std::filesystem::path page;
};

// The answer first. With `cuts_diff`, a long diff is left to the page.
std::vector<Section> TuningSections(const analysis::Tuning& tuning, const TunedFiles& files, bool cuts_diff);

std::string TuningJson(const analysis::Tuning& tuning, const TunedFiles& files);
std::string TuningPage(const analysis::Tuning& tuning, const TunedFiles& files);

// The same for a program, which `words` run. The page has none of the program's data, and no path.
std::vector<Section> ProgramSections(const analysis::ProgramTuning& tuning,
                                     const std::vector<std::string>& words, const TunedFiles& files);
std::string ProgramJson(const analysis::ProgramTuning& tuning, const TunedFiles& files);
std::string ProgramPage(const analysis::ProgramTuning& tuning, const std::string& name);

// Parts of one kernel's report. A section has no passages if there is nothing to say.
Section ChangesSection(const analysis::Tuning& tuning);
Section RulesSection(const analysis::Tuning& tuning);
std::string EvidenceText(const analysis::Tuning& tuning);
std::string EffectsCard(const analysis::Tuning& tuning);  // empty if nothing was varied
void WriteChanges(const std::vector<analysis::Cure>& changes, JsonWriter& json);

// What a host must do for each tier, in words.
std::vector<std::string> LaunchRules(const analysis::Tuning& tuning);

// "tile", or "blur: coarsen" where several kernels have an axis of that name.
std::string AxisTitle(const analysis::Tuning& tuning, const analysis::Tuning::Axis& axis);

}  // namespace clgauge::output

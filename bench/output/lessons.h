#pragma once

#include <string>
#include <vector>

#include "model/findings.h"
#include "results/document.h"

// The suite's findings in words.
namespace clgauge {

// A paragraph for each family.
std::vector<FamilyAnswer> InWords(const std::vector<FamilyFindings>& findings);

// The first five, as a result file holds them.
std::vector<results::Lesson> FirstInWords(const std::vector<Lesson>& ranked);

// The same in two lines each: the gain and what to do, then the rows that show it and the code to
// read.
std::string LargestLessons(const std::vector<Lesson>& ranked);

}  // namespace clgauge

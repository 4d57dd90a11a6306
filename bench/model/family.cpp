#include "model/family.h"

#include "support/text.h"

namespace clgauge {

std::vector<Finding> FindingsOf(const std::vector<Family>& families, const Run& run) {
  std::vector<Finding> findings;
  for (const Family& family : families) {
    const Readings readings(run, family.name);
    if (readings.empty()) continue;
    std::vector<std::string> sentences;
    for (const Sentence& sentence : family.finding) {
      if (std::string text = sentence(readings); !text.empty()) sentences.push_back(std::move(text));
    }
    if (!sentences.empty()) findings.push_back({family.name, Join(sentences, " ")});
  }
  return findings;
}

}  // namespace clgauge

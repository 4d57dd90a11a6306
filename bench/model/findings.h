#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/readings.h"
#include "support/units.h"

// What a family concludes from its rows, as data. output/lessons puts it into words.
namespace clgauge {

// --- Lessons: what a technique is worth

enum class Devices { kAll, kCpus, kGpus, kWithHostMemory, kWithOwnMemory };

// Something that a programmer can do, and the two rows that show its effect.
struct Technique {
  std::string id;      // families that teach the same thing share it
  std::string advice;  // an imperative in lower case, without a full stop
  std::string cure;    // the variant that follows it
  std::string slow;    // the one that does not
  Point where;         // they are compared at the largest point that has these values
  Devices on = Devices::kAll;
  std::optional<Point> slow_where;  // where the slow row is at another point than the cure
  bool is_on_host = false;          // no kernel shows it
  std::string file;                 // the kernels to read, where those are not the cure's

  bool AppliesTo(const Device& device) const;
};

// --- Facts: what else the rows tell of the device

struct Figure {
  enum class Unit {
    kBytesPerSecond,  // these three are in the order of Rate
    kFlopsPerSecond,
    kItemsPerSecond,
    kCount,
    kNumber,
    kBytes,
    kSeconds,
    kShare,
    kSpeedup,  // reads as "3.20× faster than"
  };

  Unit unit = Unit::kCount;
  double value = 0;
  std::string items;  // what kItemsPerSecond counts

  static Figure Count(std::size_t count) { return {Unit::kCount, static_cast<double>(count)}; }
  static Figure Number(double number) { return {Unit::kNumber, number}; }
  static Figure Bytes(std::size_t bytes) { return {Unit::kBytes, static_cast<double>(bytes)}; }
  static Figure Seconds(double seconds) { return {Unit::kSeconds, seconds}; }
  static Figure Share(double fraction) { return {Unit::kShare, fraction}; }
  static Figure Speedup(const Reading& of, const Reading& over) {
    return {Unit::kSpeedup, of.Rate() / over.Rate()};
  }
  static Figure RateOf(const Reading& reading);  // which must have one
};

struct Fact {
  std::string id;
  std::string wording;  // a sentence, with {NAME} for each figure
  std::map<std::string, Figure> figures;
};

// Finds nothing where its rows did not run.
using FactFinder = std::function<std::optional<Fact>(const Readings&)>;

// The id is "standing": a variant's `rate`, with its `share` of the ceiling and `speedup` over the baseline
// where those are known.
FactFinder Standing(std::string variant, Point where = {});

// The id is "VARIANT_versus_OTHER": the `speedup` of the first over the second.
FactFinder Versus(std::string variant, std::string other, Point where = {});

struct FamilyFindings {
  std::string family;
  std::vector<Lesson> lessons;
  std::vector<Fact> facts;
};

// The techniques that gain noticeably, the largest gain first. Each id stands once, where it gained most.
std::vector<Lesson> RankLessons(const std::vector<FamilyFindings>& findings);

}  // namespace clgauge

#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "model/program.h"
#include "source/counters.h"
#include "source/facts.h"
#include "support/serializable.h"

// An instrumented copy of a kernel, and what its counters stand for.
namespace clgauge::source {

// An operation on a vector counts once for each lane, and a fused multiply-add counts twice.
struct Arithmetic {
  double f16 = 0;
  double f32 = 0;
  double f64 = 0;
  double integer = 0;
  double divisions = 0;  // and remainders, by anything but a constant; they are among the above too

  double flops() const { return f16 + f32 + f64; }
  void Add(const Arithmetic& other, double times = 1);
  CLGAUGE_SERIALIZABLE(f16, f32, f64, integer, divisions)
};

// What a block does on one line, each time that it runs.
struct LineWork {
  Arithmetic arithmetic;
  std::map<std::string, std::size_t> built_ins;  // calls, by name
  CLGAUGE_SERIALIZABLE(arithmetic, built_ins)
};

// Code without a branch, whose executions are counted.
struct Block {
  std::map<Line, LineWork> lines;
  CLGAUGE_SERIALIZABLE(lines)
};

enum class Use { kRead, kWrite, kUpdate, kAtomic };  // an update, as by +=, reads and writes

// One access to memory in the source.
struct Site {
  Line line;
  std::string text;  // with macros expanded: "in[row * n + column]"
  std::string name;  // of the pointer or array that it goes through
  Space space = Space::kGlobal;
  Use use = Use::kRead;
  std::size_t bytes = 0;  // 1 for a pixel; for an asynchronous copy, of one element
  std::size_t block = 0;
  CLGAUGE_SERIALIZABLE(line, text, name, space, use, bytes, block)
};

struct Instrumented {
  Program program;
  // The kernel takes more arguments after its own: see source/counters.h.
  std::vector<std::size_t> bounded_parameters;
  std::size_t granule = 1;  // the bytes of global memory that one mark stands for
  std::size_t spare_bytes = 0;
  std::vector<std::string> objects;  // the parameters and variables whose bounds are checked
  std::vector<Block> blocks;
  std::vector<Site> sites;
  std::vector<Mention> left_out;  // what could not be instrumented

  counters::CounterLayout Layout() const { return {blocks.size(), sites.size(), spare_bytes}; }
  CLGAUGE_SERIALIZABLE(program, bounded_parameters, granule, spare_bytes, objects, blocks, sites, left_out)
};

}  // namespace clgauge::source

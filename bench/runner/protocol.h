#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "description/description.h"
#include "model/machine.h"
#include "model/measurement.h"
#include "model/run.h"
#include "model/workload.h"

// What a supervisor and its worker say to each other. The worker answers each request with any number of
// Working and Measured, and then one other reply.
namespace clgauge {

// The hidden subcommand that starts a worker.
inline constexpr const char* kWorkerCommand = "worker";

// Google Benchmark's flags for measuring.
struct BenchmarkFlags {
  std::optional<double> min_seconds;      // by default a few hundredths of a second
  std::optional<std::size_t> iterations;  // in place of that
  double warm_up_seconds = 0;
  int repetitions = 1;
  bool interleaves = false;
  int verbosity = 0;
  CLGAUGE_SERIALIZABLE(min_seconds, iterations, warm_up_seconds, repetitions, interleaves, verbosity)
};

struct WorkerSettings {
  std::string device;  // as for --device
  std::filesystem::path kernel_dir;
  double timeout_seconds = 60;  // for one piece of its work, such as a build or an iteration
  bool flushes_cache = false;   // before each iteration
  BenchmarkFlags flags;
  bool is_quiet = false;             // drops what kernels and the driver print
  std::filesystem::path turns_file;  // workers that have the same one take turns on the device
  CLGAUGE_SERIALIZABLE(device, kernel_dir, timeout_seconds, flushes_cache, flags, is_quiet, turns_file)
};

// Paired runs: in each round every workload gets one repetition, in random order.
struct Rounds {
  std::size_t count = 1;
  double seconds = 0.02;  // for each repetition, by the wall clock; it has at least one iteration
  // A workload whose launches take longer gets a single repetition, of one run.
  double give_up_seconds = std::numeric_limits<double>::infinity();
  CLGAUGE_SERIALIZABLE(count, seconds, give_up_seconds)
};

// A family's row is known by its id alone; a user's brings its workload.
struct RowToMeasure {
  RowId id;
  bool has_default_point = true;
  std::optional<Workload> workload;
  CLGAUGE_SERIALIZABLE(id, has_default_point, workload)
};

struct BuiltProgram {
  std::string log;
  std::map<std::string, KernelResources> kernels;
  CLGAUGE_SERIALIZABLE(log, kernels)
};

using BufferContents = std::map<std::string, std::vector<std::byte>>;

namespace request {

// The first request; it is answered with the Machine.
struct Open {
  WorkerSettings settings;
  CLGAUGE_SERIALIZABLE(settings)
};

// In place of that: asks for the selectors of all devices but simulators.
using ListDevices = std::monostate;

struct Resolve {
  Description description;
  Point at;
  std::string variant;
  CLGAUGE_SERIALIZABLE(description, at, variant)
};

struct Build {
  Program program;
  CLGAUGE_SERIALIZABLE(program)
};

struct Execute {
  Workload workload;
  std::vector<std::string> buffers;
  CLGAUGE_SERIALIZABLE(workload, buffers)
};

// In rounds, or else as Google Benchmark decides. Any row that is not answered for is to be asked for again.
struct Measure {
  std::vector<RowToMeasure> rows;
  std::optional<Rounds> rounds;
  std::set<Ceiling> ceilings;  // to measure in turns with the rows that they bound; not in rounds
  CLGAUGE_SERIALIZABLE(rows, rounds, ceilings)
};

// Leaves what these rows of the suite will compile in the driver's cache. It reports no row's failure.
struct Precompile {
  std::vector<RowToMeasure> rows;
  CLGAUGE_SERIALIZABLE(rows)
};

struct MeasureCeiling {
  Ceiling ceiling;
  CLGAUGE_SERIALIZABLE(ceiling)
};

// From a worker to the new process that it has started for one sample. That process then ends as a user's
// program does, since drivers finish writing their caches on the way out.
struct StartCold {
  RowToMeasure row;
  ColdStart start;
  CLGAUGE_SERIALIZABLE(row, start)
};

struct TellWarnings {
  template <typename Archive>
  void serialize(Archive& /*archive*/) {}
};

}  // namespace request

using Request = std::variant<request::ListDevices, request::Open, request::Resolve, request::Build,
                             request::Execute, request::Measure, request::Precompile, request::MeasureCeiling,
                             request::StartCold, request::TellWarnings>;

namespace reply {

// A sign of life. That row of the request answers for whatever happens from now on.
struct Working {
  std::size_t row = 0;
  std::optional<Ceiling> preparing;  // which answers in the row's place
  CLGAUGE_SERIALIZABLE(row, preparing)
};

struct Measured {
  std::size_t row = 0;
  Measurement measurement;
  CLGAUGE_SERIALIZABLE(row, measurement)
};

using Done = std::monostate;

// A UsageError's message.
struct Refusal {
  std::string message;
  CLGAUGE_SERIALIZABLE(message)
};

}  // namespace reply

// After an error that taints its process, in whichever reply, the worker ends.
using Reply =
    std::variant<reply::Done, reply::Working, reply::Measured, reply::Refusal, RowError, Machine, Workload,
                 BuiltProgram, BufferContents, ColdSample, double, std::vector<std::string>>;

std::string EncodeRequest(const Request& request);
std::string EncodeReply(const Reply& reply);
Request DecodeRequest(std::string bytes);
Reply DecodeReply(std::string bytes);

// Equal for problems that are equal.
std::string Identify(const WorkloadProblem& problem);

}  // namespace clgauge

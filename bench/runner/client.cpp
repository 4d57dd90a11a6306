#include "runner/client.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "support/files.h"
#include "support/host.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge {
namespace {

// For what is no row's doing, such as starting a driver: a short --timeout must not cut it off.
constexpr double kPatienceSeconds = 60;

using Listener = std::function<void(Reply& progress)>;

Command WorkerCommand(const std::filesystem::path& program, Environment environment = {}) {
  environment.merge(SteadyTimingEnvironment());
  return {.words = {program, kWorkerCommand}, .environment = environment};
}

// One worker process.
class Connection {
 public:
  explicit Connection(const Command& command) : child_(command) {}

  // Returns the request's last reply, or the error that the process's end amounts to.
  Reply Ask(const Request& request, double timeout_seconds, const Listener& listener = {}) {
    child_.Send(EncodeRequest(request));
    double limit = timeout_seconds;
    while (std::optional<std::string> message = child_.Receive(limit)) {
      Reply reply = DecodeReply(std::move(*message));
      if (const auto* refusal = std::get_if<reply::Refusal>(&reply)) throw UsageError("{}", refusal->message);
      const auto* working = std::get_if<reply::Working>(&reply);
      if (working == nullptr && !std::holds_alternative<reply::Measured>(reply)) return reply;
      limit = std::max(timeout_seconds, working != nullptr && working->preparing ? kPatienceSeconds : 0);
      if (listener) listener(reply);
    }
    const Exit exit = child_.exit();
    if (exit.timed_out) {
      return RowError{RowError::Kind::kTimeout,
                      fmt::format("timed out after {:.3g} s (see --timeout)", limit), true};
    }
    return RowError{RowError::Kind::kCrash, "crashed: its process " + exit.Describe(), true};
  }

  void AwaitEnd() { child_.Receive(kPatienceSeconds); }

  template <typename Answer>
  Answer AskFirst(const Request& request) {
    Reply reply = Ask(request, kPatienceSeconds);
    if (const auto* error = std::get_if<RowError>(&reply))
      throw UsageError("the OpenCL driver failed to start: {}", error->message);
    return std::get<Answer>(std::move(reply));
  }

 private:
  ServingChild child_;
};

}  // namespace

struct Worker::State {
  void Connect() {
    if (connection) return;
    connection.emplace(command);
    machine = connection->AskFirst<Machine>(request::Open{settings});
  }

  Reply Ask(const Request& request, double least_timeout_seconds = 0, const Listener& listener = {}) {
    Reply reply;
    try {
      Connect();
      reply = connection->Ask(request, std::max(settings.timeout_seconds, least_timeout_seconds), listener);
    } catch (...) {
      connection.reset();  // it may still be at work on this request
      throw;
    }
    if (const auto* error = std::get_if<RowError>(&reply); error != nullptr && error->taints_process)
      connection.reset();
    return reply;
  }

  template <typename Answer>
  ValueOrError<Answer> AskFor(const Request& request, double least_timeout_seconds = 0) {
    Reply reply = Ask(request, least_timeout_seconds);
    if (auto* error = std::get_if<RowError>(&reply)) return std::move(*error);
    return std::get<Answer>(std::move(reply));
  }

  // Returns whether it was still to be measured. On a CPU device, both sides have the same ceiling.
  bool GiveUp(Ceiling ceiling, const RowError& error, std::set<Ceiling>& ceilings) const {
    Warn(fmt::format("the ceiling {} could not be measured: {}", ceiling.Name(), OneLine(error.message)));
    if (machine.device.is_cpu()) ceilings.erase({Side::kHost, ceiling.resource});
    return ceilings.erase(ceiling) > 0;
  }

  // An error that ends a request belongs to the row that was being worked on. The others are asked for again.
  void Measure(std::vector<RowToMeasure> rows, const std::optional<Rounds>& rounds,
               std::set<Ceiling>& ceilings, const std::function<void(std::size_t)>& on_begin,
               const std::function<void(std::size_t, Measurement)>& on_end) {
    std::vector<std::size_t> pending(rows.size());
    std::iota(pending.begin(), pending.end(), 0);
    while (!pending.empty()) {
      request::Measure request{.rounds = rounds, .ceilings = ceilings};
      for (const std::size_t row : pending) request.rows.push_back(rows[row]);
      const std::vector<std::size_t> asked = pending;
      reply::Working current;
      const auto end = [&](std::size_t row, Measurement measurement) {
        if (std::erase(pending, row) > 0) on_end(row, std::move(measurement));
      };
      const Reply last = Ask(request, 0, [&](Reply& progress) {
        if (auto* measured = std::get_if<reply::Measured>(&progress))
          return end(asked.at(measured->row), std::move(measured->measurement));
        current = std::get<reply::Working>(progress);
        if (on_begin) on_begin(asked.at(current.row));
      });
      const auto* error = std::get_if<RowError>(&last);
      if (error == nullptr) continue;
      if (current.preparing && GiveUp(*current.preparing, *error, ceilings)) continue;
      end(asked.at(current.row), {.error = *error});
    }
  }

  WorkerSettings settings;
  Command command;
  ScratchDirectory scratch;  // for the processes' temporary files, which a kill would leave behind
  std::optional<Connection> connection;
  Machine machine;
};

Worker::Worker(WorkerSettings settings, const std::filesystem::path& program, Environment environment)
    : state_(std::make_unique<State>()) {
  state_->settings = std::move(settings);
  environment["TMPDIR"] = state_->scratch.path();
  state_->command = WorkerCommand(program, std::move(environment));
  state_->Connect();
}

Worker::~Worker() = default;

const Machine& Worker::machine() const { return state_->machine; }

Worker Worker::With(Environment environment) const {
  return Worker(state_->settings, state_->command.words.front(), std::move(environment));
}

void Worker::SetTimeout(double seconds) { state_->settings.timeout_seconds = seconds; }

ValueOrError<Workload> Worker::Resolve(const Description& description, const Point& at,
                                       const std::string& variant) {
  return state_->AskFor<Workload>(request::Resolve{description, at, variant}, kPatienceSeconds);
}

ValueOrError<BuiltProgram> Worker::Build(const Program& program) {
  return state_->AskFor<BuiltProgram>(request::Build{program});
}

ValueOrError<BufferContents> Worker::Execute(const Workload& workload,
                                             const std::vector<std::string>& buffers) {
  return state_->AskFor<BufferContents>(request::Execute{workload, buffers});
}

std::vector<Measurement> Worker::Sample(const std::vector<Workload>& workloads, const Rounds& rounds) {
  std::vector<RowToMeasure> rows;
  rows.reserve(workloads.size());
  for (const Workload& workload : workloads) rows.push_back({.workload = workload});
  std::vector<Measurement> measurements(rows.size());
  std::set<Ceiling> no_ceilings;
  state_->Measure(std::move(rows), rounds, no_ceilings, {}, [&](std::size_t row, Measurement measurement) {
    measurements[row] = std::move(measurement);
  });
  return measurements;
}

void Worker::Benchmark(std::vector<RowToMeasure> rows, std::set<Ceiling>& ceilings,
                       const std::function<void(std::size_t)>& on_begin,
                       const std::function<void(std::size_t, Measurement)>& on_end) {
  state_->Measure(std::move(rows), std::nullopt, ceilings, on_begin, on_end);
}

bool Worker::Precompile(std::vector<RowToMeasure> rows) {
  return !std::holds_alternative<RowError>(state_->Ask(request::Precompile{std::move(rows)}));
}

ValueOrError<ColdSample> Worker::StartCold(const RowToMeasure& row, const ColdStart& start) {
  ValueOrError<ColdSample> sample = state_->AskFor<ColdSample>(request::StartCold{row, start});
  if (state_->connection) state_->connection->AwaitEnd();
  state_->connection.reset();
  return sample;
}

ValueOrError<double> Worker::MeasureCeiling(Ceiling ceiling) {
  return state_->AskFor<double>(request::MeasureCeiling{ceiling}, kPatienceSeconds);
}

std::vector<std::string> Worker::TakeWarnings() {
  if (!state_->connection) return {};
  auto warnings = state_->AskFor<std::vector<std::string>>(request::TellWarnings(), kPatienceSeconds);
  return warnings.index() == 0 ? std::get<0>(std::move(warnings)) : std::vector<std::string>();
}

std::vector<std::string> AllDevices() {
  return Connection(WorkerCommand(OwnExecutable()))
      .AskFirst<std::vector<std::string>>(request::ListDevices());
}

}  // namespace clgauge

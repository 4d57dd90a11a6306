#include "runner/worker.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "description/case_of.h"
#include "description/resolve.h"
#include "execute/attempt.h"
#include "execute/limits.h"
#include "execute/turns.h"
#include "measure/ceilings.h"
#include "measure/precompile.h"
#include "opencl/discovery.h"
#include "opencl/kernels.h"
#include "runner/benchmarks.h"
#include "runner/client.h"
#include "runner/paired_runs.h"
#include "support/stopwatch.h"

namespace clgauge {
namespace {

void Send(const Reply& reply) { SendToParent(EncodeReply(reply)); }

std::vector<std::string> DeviceSelectors() {
  const opencl::Inventory inventory = opencl::FindDevices();
  opencl::ChooseDevice(inventory, "");  // for its message, if there is none
  std::vector<std::string> selectors;
  for (std::size_t i = 0; i < inventory.devices.size(); ++i) {
    if (!inventory.devices[i].facts.is_simulator) selectors.push_back(std::to_string(i));
  }
  return selectors;
}

void DropOutput() {
  for (std::FILE* stream : {stdout, stderr}) {
    if (std::freopen("/dev/null", "w", stream) == nullptr) throw Error("cannot open /dev/null");
  }
}

// Answers the requests for one device.
class Server {
 public:
  Server(const WorkerSettings& settings, const std::vector<Family>& families)
      : settings_(settings),
        families_(families),
        device_context_(settings.device, settings.kernel_dir),
        sampling_(device_context_, settings.timeout_seconds, settings.flushes_cache),
        ceilings_(sampling_, families) {
    if (settings.is_quiet) DropOutput();
    if (!settings.turns_file.empty()) device_context_.turns().ShareThrough(settings.turns_file);
    InitializeBenchmarks(settings.flags);
    sampling_.make_room = [this] { ceilings_.FreeMemory(); };
    ceilings_.on_preparing = [this](std::optional<Ceiling> ceiling) { SendWorking({working_.row, ceiling}); };
    sampling_.on_progress = [this] {
      constexpr double kSecondsBetweenSigns = 0.05;
      if (since_sign_of_life_.Seconds() > kSecondsBetweenSigns) SendWorking(working_);
    };
  }

  Reply operator()(const request::ListDevices& /*request*/) const { return DeviceSelectors(); }
  Reply operator()(const request::Open& /*request*/) const { return ThisMachine(device_context_.device()); }
  Reply operator()(const request::TellWarnings& /*request*/) { return sampling_.clock.Warnings(); }
  Reply operator()(const request::MeasureCeiling& request) { return ceilings_.Measure(request.ceiling); }

  Reply operator()(const request::Resolve& request) {
    return Resolve(request.description, request.at, request.variant, device_context_);
  }

  Reply operator()(const request::Build& request) {
    opencl::Session& session = device_context_.session();
    const cl::Program program = session.Build(device_context_.SourceOf(request.program));
    BuiltProgram built{.log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(session.device())};
    for (const std::string& name : opencl::KernelNames(program)) {
      built.kernels[name] = opencl::ResourcesOf(opencl::KernelNamed(program, name), session.device());
    }
    return built;
  }

  Reply operator()(const request::Execute& request) {
    const Case described = CaseOf(request.workload, device_context_);
    RequireFit(described, device_context_.device());
    const auto instance = sampling_.InstanceFor(Identify(request.workload.problem), described.problem);
    PreparedCase prepared(device_context_, described, *instance);
    prepared.Run();
    prepared.Verify();
    BufferContents contents;
    for (const std::string& buffer : request.buffers) {
      const HostArray read = prepared.Read(buffer);
      contents[buffer].assign(read.bytes().begin(), read.bytes().end());
    }
    return contents;
  }

  Reply operator()(const request::Measure& request) {
    working_ = {};
    const RowListener listener{.begins = [this](std::size_t row) { SendWorking({row}); },
                               .ends =
                                   [](std::size_t row, const Measurement& measurement) {
                                     Send(reply::Measured{row, measurement});
                                   }};
    std::vector<Measurand> measurands;
    measurands.reserve(request.rows.size());
    for (const RowToMeasure& row : request.rows) measurands.push_back(SubjectFor(row));
    if (request.rounds) {
      RunPaired(sampling_, measurands, *request.rounds, listener);
    } else {
      RunBenchmarks(sampling_, ceilings_, request, measurands, settings_.flags, listener);
    }
    return reply::Done();
  }

  Reply operator()(const request::Precompile& request) {
    Precompiler precompiler(device_context_);
    for (const RowToMeasure& row : request.rows) {
      SendWorking({});
      AttemptRecoverable([&] { precompiler.Add(SuiteRowOf(row)); });
    }
    return reply::Done();
  }

  Reply operator()(const request::StartCold& request) {
    Device device = device_context_.device();
    device.max_group_size = request.start.max_group_size;
    return MeasureColdStart(device_context_, SubjectFor(request.row).describe(device), request.start.novelty);
  }

 private:
  void SendWorking(reply::Working working) {
    Send(working_ = working);
    since_sign_of_life_.Lap();
  }

  PlannedRow SuiteRowOf(const RowToMeasure& row) const {
    const Family& family = *std::ranges::find(families_, row.id.family, &Family::name);
    PlannedRow planned(family, *std::ranges::find(family.variants, row.id.variant, &Variant::name),
                       row.id.point);
    planned.has_default_point = row.has_default_point;
    return planned;
  }

  // The row must outlive the measurand.
  Measurand SubjectFor(const RowToMeasure& row) {
    Measurand measurand;
    if (row.workload) {
      measurand.problem = Identify(row.workload->problem);
      measurand.describe = [this, &row](const Device&) { return CaseOf(*row.workload, device_context_); };
    } else {
      measurand = MeasurandOf(SuiteRowOf(row));
    }
    measurand.start_cold = [this, &row](const Environment& environment, const ColdStart& start) {
      sampling_.on_progress();
      ValueOrError<ColdSample> sample = Worker(settings_, OwnExecutable(), environment).StartCold(row, start);
      // Whatever happened there has not tainted this process.
      if (const auto* error = std::get_if<RowError>(&sample)) throw RowFailure({error->kind, error->message});
      return std::get<ColdSample>(std::move(sample));
    };
    return measurand;
  }

  WorkerSettings settings_;
  const std::vector<Family>& families_;
  DeviceContext device_context_;
  SamplingContext sampling_;
  CeilingMeter ceilings_;
  reply::Working working_;
  Stopwatch since_sign_of_life_;
};

Reply Answer(const Request& request, std::optional<Server>& server, const std::vector<Family>& families) try {
  Reply reply;
  const std::optional<RowError> error = Attempt([&] {
    if (const auto* open = std::get_if<request::Open>(&request)) server.emplace(open->settings, families);
    reply = server ? std::visit(*server, request) : DeviceSelectors();
  });
  return error ? *error : reply;
} catch (const UsageError& error) {
  return reply::Refusal{error.what()};
}

}  // namespace

void Serve(const std::vector<Family>& families) {
  std::optional<Server> server;
  while (std::optional<std::string> message = ReceiveFromParent()) {
    const Request request = DecodeRequest(std::move(*message));
    const Reply reply = Answer(request, server, families);
    Send(reply);
    const auto* error = std::get_if<RowError>(&reply);
    if (error != nullptr && error->taints_process)
      std::_Exit(EXIT_FAILURE);  // destructors might hang or crash
    if (std::holds_alternative<request::StartCold>(request)) return;
  }
}

}  // namespace clgauge

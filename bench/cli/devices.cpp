#include "cli/subcommands.h"
#include "opencl/discovery.h"
#include "opencl/missing_drivers.h"
#include "support/json_writer.h"
#include "support/units.h"

namespace clgauge::cli {
namespace {

std::optional<std::size_t> DefaultIndex(const opencl::Inventory& inventory) try {
  return opencl::ChooseDevice(inventory, "");
} catch (const UsageError&) {
  return std::nullopt;
}

std::string AsJson(const opencl::Inventory& inventory) {
  JsonWriter json;
  const auto write_device = [&](std::size_t index, const Device& device) {
    json.Field("index", index);
    json.Field("name", device.name);
    json.Field("type", ToString(device.type));
    json.Field("platform", device.platform);
    json.Field("driver", device.driver);
    json.Field("default", index == DefaultIndex(inventory));
    json.Field("simulator", device.is_simulator);
    json.Field("compute_units", device.compute_units);
    json.Field("global_memory_bytes", device.global_memory_bytes);
    json.Field("local_memory_bytes", device.local_memory_bytes);
    json.Field("max_group_size", device.max_group_size);
    json.Field("fp64", device.has_fp64);
  };
  json.Object([&] {
    json.Key("devices").Array([&] {
      for (std::size_t i = 0; i < inventory.devices.size(); ++i) {
        json.Object([&] { write_device(i, inventory.devices[i].facts); });
      }
    });
    json.Key("notes").Array([&] {
      for (const std::string& note : inventory.notes) json.Value(note);
    });
  });
  return json.Text();
}

Table AsTable(const opencl::Inventory& inventory) {
  Table table{.columns = {{"index", Align::kRight},
                          {"device"},
                          {"type"},
                          {"units", Align::kRight},
                          {"memory", Align::kRight},
                          {"fp64"},
                          {"platform"},
                          {"driver"}}};
  for (std::size_t i = 0; i < inventory.devices.size(); ++i) {
    const Device& device = inventory.devices[i].facts;
    table.rows.push_back({fmt::format("{}{}", i == DefaultIndex(inventory) ? "(default) " : "", i),
                          device.name, std::string(device.is_simulator ? "simulator" : ToString(device.type)),
                          std::to_string(device.compute_units),
                          FormatBytes(static_cast<double>(device.global_memory_bytes)),
                          device.has_fp64 ? "yes" : "no", device.platform, device.driver});
  }
  return table;
}

ExitStatus ListDevices(Format format) {
  opencl::Inventory inventory = opencl::FindDevices();
  for (std::string& cause : opencl::FindMissingDrivers()) inventory.notes.push_back(std::move(cause));
  if (format == Format::kJson) {
    Print(AsJson(inventory));
  } else if (!inventory.devices.empty()) {
    Print(format == Format::kMarkdown ? AsTable(inventory).Markdown() : AsTable(inventory).Aligned());
  }
  if (inventory.devices.empty()) Note("clgauge: no OpenCL device was found.");
  for (const std::string& note : inventory.notes) Note(note);
  return inventory.devices.empty() ? ExitStatus::kUsage : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Devices() {
  const auto format = std::make_shared<Format>(Format::kTable);
  return {.name = "devices",
          .summary = "Lists the OpenCL devices, and says why a driver is missing",
          .options = {FormatOption(format.get())},
          .run = [format] { return ListDevices(*format); }};
}

}  // namespace clgauge::cli

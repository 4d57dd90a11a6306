#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "description/description.h"
#include "execute/device_context.h"
#include "model/workload.h"

// From a workload back to a description that stands alone, with its sources and data.
namespace clgauge {

struct DescriptionFolder {
  struct Copy {
    std::filesystem::path from;
    std::size_t padding = 0;  // zero bytes after it
  };

  // By their paths within the folder.
  std::map<std::filesystem::path, std::string> texts;
  std::map<std::filesystem::path, Copy> copies;
  bool is_private = false;  // only their owner may read the files

  // Makes the folder if need be. Throws UsageError, and writes nothing if one of the files exists.
  void WriteTo(const std::filesystem::path& folder) const;
};

// The description's first variant at one point, under its own file name, with its launches going through the
// contracts in the same folder. `at` has the best knobs; `as_written` and `with_knobs` are the workloads
// without and with them. Params, buffers and checks stay as they are written. It is private if any of its
// files is.
DescriptionFolder DescribeTuned(const Description& description, const Point& at, const Workload& as_written,
                                const Workload& with_knobs);

struct CapturedBuffer {
  std::string name;  // any, as the launch and the views have it
  std::size_t bytes = 0;
  std::filesystem::path contents;               // raw bytes, before the launch; a view has none
  std::optional<std::filesystem::path> result;  // and after it, if they are to be checked
  std::optional<ImageShape> image;
  std::optional<BufferView> view;
};

// One launch of a running program, as the OpenCL calls show it.
struct CapturedLaunch {
  Program program;
  Launch launch;
  std::vector<CapturedBuffer> buffers;  // parents before their views
  // What differed among the program's launches of this kernel.
  std::vector<std::size_t> varied_arguments;
  std::vector<std::string> varied_otherwise;  // in words
};

// NAME.toml, and a folder NAME with its sources and data, all private. The device's compiler gives the
// arguments' names and types. Without a context, or if the program does not build there, arguments go by
// position and buffers are bytes. Throws Unsupported for an image format that no description has.
DescriptionFolder DescribeCaptured(const std::string& name, const CapturedLaunch& captured,
                                   DeviceContext* context);

// Whether DescribeCaptured() wrote it.
bool IsCaptured(const Description& description);

// What such a description says has varied in the program: names of parameters, and words as "the global
// size".
std::vector<std::string> VariedIn(const Description& description);

}  // namespace clgauge

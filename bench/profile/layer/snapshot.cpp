#include "profile/layer/snapshot.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <tuple>

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "profile/layer/settings.h"

namespace clgauge::profile::layer {
namespace {

// A copy that the host may read, whatever the flags of the original.
class ReadableCopy {
 public:
  ReadableCopy(cl_command_queue queue, cl_mem memory, std::size_t offset, const MemoryRecord& shape)
      : queue_(queue),
        buffer_(driver.clCreateBuffer(Info<cl_context>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
                                      CL_MEM_ALLOC_HOST_PTR, shape.bytes, nullptr, nullptr)) {
    if (buffer_ == nullptr) return;
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region{shape.width, shape.height, 1};
    const cl_int status =
        shape.width == 0
            ? driver.clEnqueueCopyBuffer(queue, memory, buffer_, offset, 0, shape.bytes, 0, nullptr, nullptr)
            : driver.clEnqueueCopyImageToBuffer(queue, memory, buffer_, origin.data(), region.data(), 0, 0,
                                                nullptr, nullptr);
    if (status != CL_SUCCESS || driver.clFinish(queue) != CL_SUCCESS) return;
    mapped_ = driver.clEnqueueMapBuffer(queue, buffer_, CL_TRUE, CL_MAP_READ, 0, shape.bytes, 0, nullptr,
                                        nullptr, nullptr);
  }
  ~ReadableCopy() {
    if (mapped_ != nullptr) driver.clEnqueueUnmapMemObject(queue_, buffer_, mapped_, 0, nullptr, nullptr);
    driver.clFinish(queue_);
    if (buffer_ != nullptr) driver.clReleaseMemObject(buffer_);
  }
  ReadableCopy(const ReadableCopy&) = delete;
  ReadableCopy& operator=(const ReadableCopy&) = delete;

  const std::byte* data() const { return static_cast<const std::byte*>(mapped_); }  // null if it failed

 private:
  cl_command_queue queue_;
  cl_mem buffer_;
  void* mapped_ = nullptr;
};

bool WriteNewFile(const std::string& path, Bytes contents) {
  if (!IsWithinFileSizeLimit(contents.size())) return false;
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return false;
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) break;
    contents = contents.subspan(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  return close(file) == 0 && contents.empty();
}

void DescribeSampler(cl_sampler sampler, ArgumentRecord& argument) {
  const auto query = driver.clGetSamplerInfo;
  argument.kind = ArgumentRecord::Kind::kSampler;
  argument.is_normalized = Info<cl_bool>(query, sampler, CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE;
  argument.addressing = Info<cl_addressing_mode>(query, sampler, CL_SAMPLER_ADDRESSING_MODE);
  argument.filter = Info<cl_filter_mode>(query, sampler, CL_SAMPLER_FILTER_MODE);
}

}  // namespace

Snapshot::Snapshot(cl_command_queue queue, const Kernel& kernel, const LaunchSizes& sizes)
    : queue_(queue),
      launch_{.kernel = KernelName(kernel.name), .program = kernel.recipe->hash, .sizes = sizes},
      folder_(Asked().capture_folder + "/XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) Refuse(Obstacle::kNotWritten);
}

void Snapshot::Refuse(Obstacle obstacle) {
  if (!is_refused()) launch_.obstacle = obstacle;
}

void Snapshot::SaveRecipe(const Recipe& recipe) {
  if (recipe.source.empty()) return Refuse(Obstacle::kNoSource);
  std::string texts = recipe.source + '\0' + recipe.options + '\0' + recipe.directory;
  for (const auto& [name, text] : recipe.headers)
    texts.append(1, '\0').append(name).append(1, '\0').append(text);
  Write(kRecipeFile, std::as_bytes(std::span(texts)));
}

void Snapshot::SaveArguments(const std::vector<Argument>& arguments) {
  if (arguments.size() > LaunchRecord::kMostArguments) return Refuse(Obstacle::kUnsupportedArgument);
  launch_.argument_count = arguments.size();
  std::string values;
  std::vector<std::size_t> buffers;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    ArgumentRecord& captured = launch_.arguments[i] = {.bytes = argument.bytes, .offset = values.size()};
    const auto memory = static_cast<cl_mem>(argument.handle);
    switch (argument.kind) {
      case Argument::Kind::kUnknown:
        return Refuse(Obstacle::kUnsupportedArgument);
      case Argument::Kind::kSharedVirtualMemory:
        return Refuse(Obstacle::kSharedVirtualMemory);
      case Argument::Kind::kValue:
        values += argument.value;
        break;
      case Argument::Kind::kSizeAlone:
        captured.kind = ArgumentRecord::Kind::kSizeAlone;
        break;
      case Argument::Kind::kSampler:
        DescribeSampler(static_cast<cl_sampler>(argument.handle), captured);
        break;
      case Argument::Kind::kMemory:
        captured.kind = ArgumentRecord::Kind::kMemory;
        if (Info<cl_mem_object_type>(driver.clGetMemObjectInfo, memory, CL_MEM_TYPE) ==
            CL_MEM_OBJECT_BUFFER) {
          buffers.push_back(i);
        } else {
          AddImage(memory, captured);
        }
    }
  }
  AddBuffers(arguments, buffers);
  Write(kValuesFile, std::as_bytes(std::span(values)));
}

void Snapshot::AddImage(cl_mem image, ArgumentRecord& argument) {
  if (Info<cl_mem_object_type>(driver.clGetMemObjectInfo, image, CL_MEM_TYPE) != CL_MEM_OBJECT_IMAGE2D) {
    return Refuse(Obstacle::kUnsupportedArgument);
  }
  const auto query = driver.clGetImageInfo;
  const auto format = Info<cl_image_format>(query, image, CL_IMAGE_FORMAT);
  MemoryRecord shape{.width = Info<std::size_t>(query, image, CL_IMAGE_WIDTH),
                     .height = Info<std::size_t>(query, image, CL_IMAGE_HEIGHT),
                     .channel_order = format.image_channel_order,
                     .channel_type = format.image_channel_data_type};
  argument.bytes = shape.bytes =
      shape.width * shape.height * Info<std::size_t>(query, image, CL_IMAGE_ELEMENT_SIZE);
  argument.offset = 0;
  argument.memory =
      static_cast<std::size_t>(std::ranges::find(regions_, image, &Region::memory) - regions_.begin());
  if (argument.memory < regions_.size()) return;
  regions_.push_back({image});
  launch_.memories[launch_.memory_count++] = shape;
}

// Arguments that overlap share one memory. The rest of a sub-buffer's parent is left out.
void Snapshot::AddBuffers(const std::vector<Argument>& arguments, const std::vector<std::size_t>& indices) {
  std::vector<std::tuple<cl_mem, std::size_t, std::size_t>> places;  // the parent, the offset, the index
  for (const std::size_t i : indices) {
    const auto query = driver.clGetMemObjectInfo;
    const auto buffer = static_cast<cl_mem>(arguments[i].handle);
    const auto parent = Info<cl_mem>(query, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    launch_.arguments[i].bytes = Info<std::size_t>(query, buffer, CL_MEM_SIZE);
    places.emplace_back(parent == nullptr ? buffer : parent, Info<std::size_t>(query, buffer, CL_MEM_OFFSET),
                        i);
  }
  std::ranges::sort(places);
  for (const auto& [parent, offset, i] : places) {
    const bool overlaps = !regions_.empty() && regions_.back().memory == parent &&
                          offset < regions_.back().offset + launch_.memories[regions_.size() - 1].bytes;
    if (!overlaps) regions_.push_back({parent, offset});
    ArgumentRecord& argument = launch_.arguments[i];
    argument.memory = regions_.size() - 1;
    argument.offset = offset - regions_.back().offset;
    std::size_t& bytes = launch_.memories[argument.memory].bytes;
    bytes = std::max(bytes, argument.offset + argument.bytes);
  }
  launch_.memory_count = regions_.size();
}

std::size_t Snapshot::bytes() const {
  std::size_t sum = 0;
  for (const MemoryRecord& memory : launch_.memories) sum += memory.bytes;
  return sum;
}

void Snapshot::SaveInputs() {
  if (!is_refused() && driver.clFinish(queue_) != CL_SUCCESS) Refuse(Obstacle::kNotRead);
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    regions_[i].hash = SaveIfChanged(i, FileBefore(i), std::nullopt).value_or(0);
  }
}

void Snapshot::SaveOutputs() {
  if (!is_refused() && driver.clFinish(queue_) != CL_SUCCESS) Refuse(Obstacle::kNotRead);
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    launch_.memories[i].has_changed = SaveIfChanged(i, FileAfter(i), regions_[i].hash).has_value();
  }
}

// Returns the hash of what it saved.
std::optional<std::uint64_t> Snapshot::SaveIfChanged(std::size_t memory, const std::string& file,
                                                     std::optional<std::uint64_t> old_hash) {
  if (is_refused()) return std::nullopt;
  const MemoryRecord& shape = launch_.memories[memory];
  const ReadableCopy copy(queue_, regions_[memory].memory, regions_[memory].offset, shape);
  if (copy.data() == nullptr) {
    Refuse(Obstacle::kNotRead);
    return std::nullopt;
  }
  const std::uint64_t hash = XXH3_64bits(copy.data(), shape.bytes);
  if (hash == old_hash) return std::nullopt;
  Write(file, {copy.data(), shape.bytes});
  return hash;
}

void Snapshot::Write(const std::string& file, Bytes contents) {
  files_.push_back(folder_ + '/' + file);
  if (!WriteNewFile(files_.back(), contents)) Refuse(Obstacle::kNotWritten);
}

void Snapshot::Complete() {
  // What is of no use must not keep the disk full for the program.
  if (is_refused()) Discard();
  Write(kLaunchFile, std::as_bytes(std::span(&launch_, 1)));
}

void Snapshot::Discard() {
  for (const std::string& file : files_) unlink(file.c_str());
  files_.clear();
}

}  // namespace clgauge::profile::layer

#include "tests/common/program.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace clgauge {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Usage: app N PASSES [idle]. The kernel is a string, and its step changes with each launch. The sum is exact
// in any order. `idle` adds a kernel that leaves its zeros as they are. With QUEUE_ALL set it never waits
// between passes.
constexpr const char* kApp = R"app(#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
const char* source =
    "kernel void heavy(global float* v, int n, int step) { int i = get_global_id(0); if (i >= n) return;"
    "  for (int k = 0; k < 16; k++) v[i] += rint(pow((float)((i + k + step) % 7), 2.0f)); }"
    "kernel void idle(global float* w, int n) { int i = get_global_id(0); if (i >= n) return;"
    "  for (int k = 0; k < 16; k++) w[i] += pow(w[i] / (k + 64), 2.0f); }";
int main(int count, char** words) {
  if (count < 3) return puts("usage: app N PASSES"), 3;
  int n = atoi(words[1]);
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, 0);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0);
  cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, 0);
  cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);
  clBuildProgram(program, 1, &device, "-I /a/private/folder", 0, 0);
  cl_kernel kernel = clCreateKernel(program, "heavy", 0);
  float* values = calloc(n, sizeof(float));
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, n * sizeof(float), values, 0);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, sizeof n, &n);
  cl_kernel idle = clCreateKernel(program, "idle", 0);
  cl_mem zeros = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, n * sizeof(float), values, 0);
  clSetKernelArg(idle, 0, sizeof zeros, &zeros);
  clSetKernelArg(idle, 1, sizeof n, &n);
  size_t local = 64, global = (n + 63) / 64 * 64;
  for (int step = 0; step != atoi(words[2]); step++) {
    clSetKernelArg(kernel, 2, sizeof step, &step);
    clEnqueueNDRangeKernel(queue, kernel, 1, 0, &global, &local, 0, 0, 0);
    if (count > 3) clEnqueueNDRangeKernel(queue, idle, 1, 0, &global, &local, 0, 0, 0);
    if (!getenv("QUEUE_ALL")) clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, n * sizeof(float), values, 0, 0, 0);
  }
  clFinish(queue);
  double sum = 0;
  for (int i = 0; i < n; i++) sum += values[i] * (i % 13);
  printf("%.0f\n", sum);
}
)app";

class TuneProgram : public testing::Test {
 protected:
  void SetUp() override {
    ReplaceFile(folder_.path() / "app.c", kApp);
    const Completed built = RunCommand({{"cc", "-w", "app.c", "-o", "app", "-lOpenCL"}, folder_.path()});
    ASSERT_TRUE(built.exit.ok()) << built.err;
  }

  Completed Run(const std::vector<std::string>& arguments, Environment environment = {}) const {
    environment["XDG_CACHE_HOME"] = folder_.path() / "cache";
    return test::Clgauge(arguments, environment, folder_.path());
  }

  ScratchDirectory folder_;
};

TEST_F(TuneProgram, WritesAFolderThatIsRightForOtherInputsAndHasNothingPrivate) {
  const Completed tuned =
      Run({"tune", "--budget", "20", "--format", "json", "--", folder_.path() / "app", "8192", "4"});
  ASSERT_EQ(tuned.exit.status, 0) << tuned.err;
  EXPECT_THAT(tuned.out, AllOf(HasSubstr(R"("status": "tuned")"), HasSubstr(R"("launches_tuned": 4)")));
  std::vector<std::string> files;
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(folder_.path() / "app-tuned")) {
    files.push_back(file.filename());
    EXPECT_THAT(ReadFile(file), AllOf(Not(HasSubstr("private/folder")),
                                      Not(HasSubstr(folder_.path().string())), Not(HasSubstr("step is"))));
  }
  EXPECT_THAT(files, testing::UnorderedElementsAre("contracts.json", "heavy_tuned.cl", "heavy_tuned.h",
                                                   "report.html"));

  const Completed used = Run({"use", "app-tuned", "--", "./app", "10007", "6"});
  EXPECT_EQ(used.out, RunCommand({{"./app", "10007", "6"}, folder_.path()}).out);
  EXPECT_THAT(used.err, Not(HasSubstr("no tuned kernel")));
}

// No budget would reach the second kernel after the first.
TEST_F(TuneProgram, BesideAGpuWorksOnAllKernelsAtOnceThoughOneChangesNothing) {
  const Environment gpu{{"LD_PRELOAD", CLGAUGE_FAULTY_DRIVER}, {"CLGAUGE_FAULT", "gpu_and_many_cores"}};
  const Completed tuned = Run({"tune", "--budget", "0.1", "--only", "heavy", "--only", "idle", "--format",
                               "json", "--", "./app", "65536", "4", "idle"},
                              gpu);
  ASSERT_EQ(tuned.exit.status, 0) << tuned.err;
  EXPECT_THAT(tuned.out,
              AllOf(Not(HasSubstr("no_time")), Not(HasSubstr("left_alone")), Not(HasSubstr("differs"))));
  EXPECT_THAT(ReadFile(folder_.path() / "app-tuned/report.html"), Not(HasSubstr("changes no buffer")));
  EXPECT_EQ(Run({"use", "app-tuned", "--", "./app", "10007", "6", "idle"}, gpu).out,
            RunCommand({{"./app", "10007", "6"}, folder_.path()}).out);
}

TEST_F(TuneProgram, DiagnoseTakesTheSameRoadAndLeavesTheSourceToOpen) {
  const Completed run =
      Run({"diagnose", "--budget", "0.1", "--no-ceilings", "--format", "json", "--", "./app", "8192", "4"});
  ASSERT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr(R"("name": "heavy")"), HasSubstr(R"("not_diagnosed": null)"),
                             HasSubstr(R"("executions")"), Not(HasSubstr("cold_use"))));
  EXPECT_FALSE(std::filesystem::is_empty(folder_.path() / "cache/clgauge/sources"));
  EXPECT_EQ(Run({"diagnose", "--", "./app"}).exit.status, 1);
}

TEST_F(TuneProgram, TimesTheKernelsOfARunThatIsStoppedInItsFirstWait) {
  ASSERT_TRUE(Run({"profile", "--", "./app", "262144", "1"}).exit.ok());  // fills the driver's cache
  const Completed run = Run({"diagnose", "--stop-after", "3", "--budget", "0.1", "--no-ceilings", "--format",
                             "json", "--", "./app", "262144", "2000"},
                            {{"QUEUE_ALL", "1"}});
  ASSERT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr(R"("share": 1,)"));
}

TEST_F(TuneProgram, ShowsTheOutputOfAProgramThatFailsAndWritesNothing) {
  const Completed run = Run({"tune", "--", "./app"});
  EXPECT_EQ(run.exit.status, 1);
  EXPECT_THAT(run.err, HasSubstr("usage: app"));
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "app-tuned"));
}

TEST_F(TuneProgram, RefusesAKernelThatIsNeverLaunched) {
  const Completed run = Run({"tune", "--only", "light", "--", "./app", "64", "1"});
  EXPECT_EQ(run.exit.status, 2);
  EXPECT_THAT(run.err, HasSubstr("heavy"));
}

}  // namespace
}  // namespace clgauge

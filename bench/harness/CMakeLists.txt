clgauge_layer(harness PUBLIC clgauge_opencl clgauge_reference clgauge_results PRIVATE benchmark::benchmark)

file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
clgauge_embed(clgauge_harness BuiltInKernels ${kernels})

# Google Benchmark 1.7 refuses the "s" after --benchmark_min_time, and later versions warn without it.
set(seconds_suffix "")
if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
  set(seconds_suffix s)
endif()
set_source_files_properties(benchmarks.cpp PROPERTIES COMPILE_DEFINITIONS CLGAUGE_SECONDS_SUFFIX="${seconds_suffix}")

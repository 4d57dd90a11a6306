clgauge_layer(runner PUBLIC clgauge_description clgauge_measure PRIVATE benchmark::benchmark)

# Google Benchmark 1.7 refuses the "s" after --benchmark_min_time, and later versions warn without it.
set(seconds_suffix "")
if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
  set(seconds_suffix s)
endif()
set_source_files_properties(benchmarks.cpp PROPERTIES COMPILE_DEFINITIONS CLGAUGE_SECONDS_SUFFIX="${seconds_suffix}")

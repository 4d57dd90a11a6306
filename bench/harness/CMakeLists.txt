clgauge_layer(harness PUBLIC clgauge_opencl clgauge_reference clgauge_results PRIVATE benchmark::benchmark)

file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
clgauge_embed(clgauge_harness BuiltInKernels ${kernels})

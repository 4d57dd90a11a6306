clgauge_layer(execute PUBLIC clgauge_opencl Boost::headers)

file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
clgauge_embed(clgauge_execute BuiltInKernels ${kernels})

clgauge_layer(counts PUBLIC clgauge_source PRIVATE clgauge_runner)
clgauge_embed(clgauge_counts CountingKernels ${CMAKE_CURRENT_SOURCE_DIR}/tally.cl)

clgauge_layer(analysis PUBLIC clgauge_counts clgauge_profile clgauge_runner clgauge_source PRIVATE Boost::headers)
clgauge_embed(clgauge_analysis LimitKernels ${CMAKE_CURRENT_SOURCE_DIR}/diagnose/limits.cl)

clgauge_layer(reference PRIVATE PkgConfig::highway TBB::tbb)
# Highway compiles each baseline once per instruction set. These two add build time and suit no current CPU.
target_compile_definitions(clgauge_reference PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")

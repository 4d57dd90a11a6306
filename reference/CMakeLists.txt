clgauge_layer(reference PRIVATE PkgConfig::highway TBB::tbb)
set_target_properties(clgauge_reference PROPERTIES UNITY_BUILD OFF)  # Highway has each file include itself
# At -O2 some baselines lose half of their speed, which would flatter every kernel.
if(NOT CLGAUGE_SANITIZE)
  target_compile_options(clgauge_reference PRIVATE -O3)
endif()
# Highway compiles each baseline once per instruction set. The first two suit no current CPU; the rest have
# vectors without a size, of which there can be no arrays.
target_compile_definitions(clgauge_reference PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
# That leaves NEON, which every 64-bit Arm has. Highway 1.0 marks its code for the crypto extension, which no baseline
# uses, and GCC inlines such code only into the like of it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_definitions(clgauge_reference PRIVATE HWY_COMPILE_ONLY_STATIC)
  target_compile_options(clgauge_reference PRIVATE -march=armv8-a+crypto)
endif()

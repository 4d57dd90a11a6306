pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser>=2.3.3)
find_package(tomlplusplus 3.3 REQUIRED)

clgauge_layer(custom PUBLIC clgauge_harness PRIVATE clgauge_tracking PkgConfig::muparser tomlplusplus::tomlplusplus)

find_package(tomlplusplus 3.3 REQUIRED)

clgauge_layer(tracking PUBLIC clgauge_results PRIVATE Boost::headers TBB::tbb tomlplusplus::tomlplusplus)

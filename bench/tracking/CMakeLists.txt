clgauge_layer(tracking PUBLIC clgauge_results PRIVATE TBB::tbb)

clgauge_layer(analysis PUBLIC clgauge_counts clgauge_profile clgauge_runner clgauge_source PRIVATE Boost::headers)

clgauge_layer(analysis PUBLIC clgauge_runner clgauge_source PRIVATE Boost::headers)

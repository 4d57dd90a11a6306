clgauge_layer(init PUBLIC clgauge_source PRIVATE clgauge_description Boost::headers)

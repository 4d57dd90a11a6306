clgauge_layer(analysis PUBLIC clgauge_runner)

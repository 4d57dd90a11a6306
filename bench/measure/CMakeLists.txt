clgauge_layer(measure PUBLIC clgauge_execute)

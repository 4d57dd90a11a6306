clgauge_layer(stats PUBLIC clgauge_support)

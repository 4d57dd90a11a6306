clgauge_layer(runner PUBLIC clgauge_description PRIVATE clgauge_measure benchmark::benchmark)

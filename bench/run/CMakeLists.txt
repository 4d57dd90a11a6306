clgauge_layer(run PUBLIC clgauge_results)

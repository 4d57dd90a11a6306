clgauge_layer(output PUBLIC clgauge_model)

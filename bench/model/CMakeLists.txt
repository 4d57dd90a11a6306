clgauge_layer(model PUBLIC clgauge_reference clgauge_stats PRIVATE benchmark::benchmark)

clgauge_layer(results PUBLIC clgauge_stats PRIVATE PkgConfig::rapidjson)

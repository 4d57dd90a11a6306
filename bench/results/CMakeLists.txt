clgauge_layer(results PUBLIC clgauge_support PRIVATE PkgConfig::rapidjson)

clgauge_layer(output PUBLIC clgauge_analysis clgauge_model clgauge_profile clgauge_results clgauge_tracking)
clgauge_embed(clgauge_output StaticPageFiles ${CMAKE_CURRENT_SOURCE_DIR}/page.html ${CMAKE_CURRENT_SOURCE_DIR}/page.css)

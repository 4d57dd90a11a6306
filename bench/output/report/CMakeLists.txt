clgauge_layer(report PUBLIC clgauge_tracking PRIVATE clgauge_output)

# The page keeps to what versions 3 and 4 of Chart.js have in common.
find_file(CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js
          PATHS /usr/share/javascript/chart.js /usr/share/nodejs/chart.js/dist REQUIRED
          DOC "Chart.js for browsers, from the package libjs-chart.js")
clgauge_embed(clgauge_report ChartLibrary ${CHART_JS})

file(GLOB page_files CONFIGURE_DEPENDS page/*)
clgauge_embed(clgauge_report PageFiles ${page_files})

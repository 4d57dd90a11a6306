clgauge_layer(cli
  PUBLIC clgauge_support
  PRIVATE CLI11::CLI11
          clgauge_custom
          clgauge_families
          clgauge_report
          clgauge_run
          clgauge_results
          clgauge_tracking
)

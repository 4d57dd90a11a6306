clgauge_layer(cli
  PUBLIC clgauge_support
  PRIVATE CLI11::CLI11
          clgauge_report
          clgauge_results
          clgauge_tracking
)

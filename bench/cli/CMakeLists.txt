clgauge_layer(cli
  PUBLIC clgauge_support
  PRIVATE CLI11::CLI11
          clgauge_description
          clgauge_families
          clgauge_init
          clgauge_report
          clgauge_runner
          clgauge_output
          clgauge_tracking
)

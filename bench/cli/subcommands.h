#pragma once

#include "cli/command.h"

// Each is defined in the file of its name.
namespace clgauge::cli {

Subcommand Run();
Subcommand Worker();
Subcommand Devices();
Subcommand Explain();
Subcommand Compare();
Subcommand Ab();
Subcommand Record();
Subcommand History();
Subcommand Bisect();
Subcommand Report();
Subcommand Profile();
Subcommand Init();
Subcommand Diagnose();
Subcommand Tune();
Subcommand Use();
Subcommand BuildTwins();  // in use.cpp

}  // namespace clgauge::cli

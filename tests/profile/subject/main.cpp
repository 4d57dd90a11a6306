#include "setup.h"

int main(int argc, char** argv) {
  subject::Scenarios scenarios = subject::ProfiledScenarios();
  scenarios.merge(subject::CapturedScenarios());
  scenarios.merge(subject::UsedScenarios());
  subject::Setup setup;
  scenarios.at(argv[1])(setup, argc > 2 ? std::atoi(argv[2]) : 0);
}

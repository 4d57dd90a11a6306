#include "stats/interval.h"

#include <boost/math/distributions/students_t.hpp>

namespace clgauge::stats {

double StudentLimit(double degrees_of_freedom, double tail) {
  return quantile(complement(boost::math::students_t(degrees_of_freedom), tail));
}

}  // namespace clgauge::stats

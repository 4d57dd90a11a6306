// Prices European calls and puts. The host defines RATE and VOLATILITY, which all options share.
#include "cache_line.cl"

// The normal distribution's tail beyond |d| is exp(-d * d / 2) * TAIL_FACTOR(TAIL_ARGUMENT(d)), to within
// 7.5e-8 (Abramowitz and Stegun 26.2.17, with the density's 1 / sqrt(2 pi) folded into the coefficients).
#define TAIL_ARGUMENT(d) (1.0f / (1.0f + 0.2316419f * fabs(d)))
#define TAIL_FACTOR(k) \
  ((k) *               \
   (0.127414796f + (k) * (-0.142248368f + (k) * (0.710706871f + (k) * (-0.726576013f + (k)*0.530702714f)))))

#define DRIFT (RATE + 0.5f * VOLATILITY * VOLATILITY)

// ---- naive: the textbook formula, one option for each work-item.

INLINE float normal_cdf(float d) {
  const float k = TAIL_ARGUMENT(d);
  const float tail = exp(-0.5f * d * d) * TAIL_FACTOR(k);
  return d > 0.0f ? 1.0f - tail : tail;
}

INLINE void price_one(float spot, float strike, float years, global float* call, global float* put) {
  const float spread = VOLATILITY * sqrt(years);
  const float d1 = (log(spot / strike) + DRIFT * years) / spread;
  const float present_strike = strike * exp(-RATE * years);
  const float cdf1 = normal_cdf(d1);
  const float cdf2 = normal_cdf(d1 - spread);
  *call = spot * cdf1 - present_strike * cdf2;
  *put = present_strike * (1.0f - cdf2) - spot * (1.0f - cdf1);
}

kernel void naive(global const float* spots, global const float* strikes, global const float* years,
                  global float* calls, global float* puts, uint n) {
  const size_t i = get_global_id(0);
  if (i < n) price_one(spots[i], strikes[i], years[i], calls + i, puts + i);
}

// ---- tuned: vectors of WIDTH options, and so little arithmetic that memory sets the pace.

#if WIDTH == LINE
typedef float16 Floats;
typedef int16 Ints;
#define as_floats as_float16
#define as_ints as_int16
#define convert_floats convert_float16
#define store_floats store_line
#else
typedef float4 Floats;
typedef int4 Ints;
#define as_floats as_float4
#define as_ints as_int4
#define convert_floats convert_float4
#define store_floats(values, to) (*(global float4*)(to) = (values))
#endif

#define MANTISSA_BITS 23

// The built-in exp and log spend much of their time on infinities, denormals and signs that cannot occur
// here. These two use minimax polynomials that are good to 1e-7.

// 2^x for x <= 0. Adding ROUNDER leaves the nearest whole number in the low bits, to go into the exponent.
#define ROUNDER 0x1.8p23f
INLINE Floats power_of_two(Floats x) {
  x = x < -125.0f ? -125.0f : x;
  const Floats rounded = x + ROUNDER;
  const Floats f = x - (rounded - ROUNDER);
  const Floats power =
      1.0f + f * (0.693146977f +
                  f * (0.240222418f + f * (0.0555073378f + f * (0.00967152844f + f * 0.00132647715f))));
  return as_floats(as_ints(power) + (as_ints(rounded) << MANTISSA_BITS));
}

// log2(a / b) for positive a and b. A power of two brings a near b, and a series in z does the rest.
INLINE Floats log2_of_ratio(Floats a, Floats b) {
  const Ints exponent = (as_ints(a) - as_ints(b) + (1 << (MANTISSA_BITS - 1))) >> MANTISSA_BITS;
  const Floats near_b = as_floats(as_ints(a) - (exponent << MANTISSA_BITS));
  const Floats z = (near_b - b) / (near_b + b);
  const Floats z2 = z * z;
  return z * (2.88539367f + z2 * (0.961120059f + z2 * 0.608764045f)) + convert_floats(exponent);
}

typedef struct {
  Floats spot, present_strike, d1, d2;
} Terms;

INLINE Terms terms_of(global const float* spots, global const float* strikes, global const float* all_years) {
  const Floats spot = *(global const Floats*)spots;
  const Floats strike = *(global const Floats*)strikes;
  const Floats years = *(global const Floats*)all_years;
  const Floats spread = VOLATILITY * sqrt(years);
  const Floats d1 = (M_LN2_F * log2_of_ratio(spot, strike) + DRIFT * years) / spread;
  return (Terms){spot, strike * power_of_two(-RATE * M_LOG2E_F * years), d1, d1 - spread};
}

// One exponential serves both tails, as spot * exp(-d1^2 / 2) = present_strike * exp(-d2^2 / 2).
INLINE void store_prices(Terms terms, global float* calls, global float* puts) {
  const Floats density = terms.spot * power_of_two(-0.5f * M_LOG2E_F * terms.d1 * terms.d1);
  const Floats k1 = TAIL_ARGUMENT(terms.d1);
  const Floats k2 = TAIL_ARGUMENT(terms.d2);
  const Floats tail1 = density * TAIL_FACTOR(k1);
  const Floats tail2 = density * TAIL_FACTOR(k2);
  const Floats received = terms.d1 > 0.0f ? terms.spot - tail1 : tail1;
  const Floats paid = terms.d2 > 0.0f ? terms.present_strike - tail2 : tail2;
  store_floats(received - paid, calls);
  store_floats(received - paid - terms.spot + terms.present_strike, puts);
}

// Each work-item takes `run` vectors in a row: one on a GPU, thousands on a CPU. The formula is one long
// chain of dependent steps, so a CPU gets the start of the next vector to work on beside the end of this one.
kernel void tuned(global const float* restrict spots, global const float* restrict strikes,
                  global const float* restrict years, global float* restrict calls,
                  global float* restrict puts, uint n, uint run) {
  uint i = get_global_id(0) * run * WIDTH;
  const uint end = min(i + run * WIDTH, n);
  if (i + WIDTH <= end) {
    Terms terms = terms_of(spots + i, strikes + i, years + i);
#pragma unroll 1
    for (i += WIDTH; i + WIDTH <= end; i += WIDTH) {
      const Terms next = terms_of(spots + i, strikes + i, years + i);
      store_prices(terms, calls + i - WIDTH, puts + i - WIDTH);
      terms = next;
    }
    store_prices(terms, calls + i - WIDTH, puts + i - WIDTH);
  }
#pragma unroll 1
  for (; i < end; ++i) price_one(spots[i], strikes[i], years[i], calls + i, puts + i);
}

// For each pixel c, counts the steps z = z^2 + c that begin with |z| <= 2, up to STEPS.

#include "reals.cl"

// The textbook loop. Neighbouring work-items run in lockstep, so each waits for the slowest.
kernel void naive(global uint* counts, int n, REAL left, REAL top, REAL pitch) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (row >= n || column >= n) return;

  const REAL cx = left + column * pitch;
  const REAL cy = top + row * pitch;
  REAL x = 0;
  REAL y = 0;
  uint count = 0;
  for (; count < STEPS && x * x + y * y <= 4; ++count) {
    const REAL next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
  }
  counts[(size_t)row * n + column] = count;
}

// The tuned kernels rest on one fact: an orbit that has left the circle never comes back. So they can leap
// several steps at four instructions each, and test only where they land. WIDTH pixels move together.
#define LEAP 8

typedef struct {
  Reals x, y;
} Complex;

void advance(Complex* z, Reals cx, REAL cy) {
  const Reals rest = cx - z->y * z->y;
  z->y = z->x * (z->y + z->y) + cy;
  z->x = z->x * z->x + rest;
}

// After an escape this grows to infinity and then NaN. Neither is <= 4.
Reals squared_radius(const Complex* z) { return z->x * z->x + z->y * z->y; }

#if WIDTH == 1

uint count_steps(REAL cx, REAL cy) {
  Complex z = {0, 0};
  uint count = 0;
#pragma unroll
  for (; count < LEAP; ++count) {  // most escapes come early, where a leap would be wasted
    if (squared_radius(&z) > 4) return count;
    advance(&z, cx, cy);
  }
#pragma unroll
  for (; count + 2 * LEAP <= STEPS; count += 2 * LEAP) {
    Complex ahead = z;
#pragma unroll
    for (int step = 0; step < 2 * LEAP; ++step) advance(&ahead, cx, cy);
    if (!(squared_radius(&ahead) <= 4)) break;
    z = ahead;
  }
  for (; count < STEPS && squared_radius(&z) <= 4; ++count) advance(&z, cx, cy);
  return count;
}

// For GPUs. It is launched in narrow groups, so that the work-items in lockstep cover a compact patch of the
// picture and have much the same counts.
kernel void in_leaps(global uint* counts, int n, REAL left, REAL top, REAL pitch) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (row >= n || column >= n) return;
  counts[(size_t)row * n + column] = count_steps(left + column * pitch, top + row * pitch);
}

#else

constant REAL kLaneNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// For each lane, how many of the band's rows have not escaped.
Reals rows_inside(const Complex* z) {
  Reals rows = 0;
#pragma unroll
  for (int i = 0; i < ROWS; ++i) rows = squared_radius(&z[i]) <= 4 ? rows + 1 : rows;
  return rows;
}

// Takes LEAP steps, unless a pixel would escape on the way.
bool try_leap(Complex* z, Reals cx, const REAL* cy) {
  Complex ahead[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; ++i) ahead[i] = z[i];
  for (int step = 0; step < LEAP; ++step) {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) advance(&ahead[i], cx, cy[i]);
  }
  if (any(rows_inside(ahead) != ROWS)) return false;
#pragma unroll
  for (int i = 0; i < ROWS; ++i) z[i] = ahead[i];
  return true;
}

// Takes LEAP steps and counts them. Returns whether any pixel is still inside.
bool walk(Complex* z, Reals cx, const REAL* cy, Reals* count) {
  for (int step = 0; step < LEAP; ++step) {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      count[i] = squared_radius(&z[i]) <= 4 ? count[i] + 1 : count[i];
      advance(&z[i], cx, cy[i]);
    }
  }
  return any(rows_inside(z) != 0);
}

void write_counts(Reals count, int columns, global uint* to) {
  if (columns >= WIDTH) {
    WIDE(vstore)(WIDE(convert_uint)(count), 0, to);
  } else {
    const Lanes lanes = {count};
    for (int j = 0; j < columns; ++j) to[j] = lanes.each[j];
  }
}

// For CPUs, whose compilers do not vectorise a loop that each work-item leaves at another time. A work-item
// draws a band of ROWS rows, with one vector from each in flight to hide the latency of a step.
kernel void in_vectors(global uint* counts, int n, REAL left, REAL top, REAL pitch) {
  const int row = get_global_id(0) * ROWS;
  REAL cy[ROWS];
  for (int i = 0; i < ROWS; ++i) cy[i] = top + (row + i) * pitch;

  for (int column = 0; column < n; column += WIDTH) {
    const Reals cx = left + ((REAL)column + WIDE(vload)(0, kLaneNumbers)) * pitch;
    Complex z[ROWS] = {{0, 0}};
    int steps = 0;
    while (steps < STEPS && try_leap(z, cx, cy)) steps += LEAP;

    Reals count[ROWS];
    for (int i = 0; i < ROWS; ++i) count[i] = (REAL)steps;
    while (steps < STEPS && walk(z, cx, cy, count)) steps += LEAP;

    for (int i = 0; i < ROWS; ++i) {
      if (row + i < n) write_counts(count[i], n - column, counts + (size_t)(row + i) * n + column);
    }
  }
}

#endif

// Decides which of a family's rows make curves, and which make bars. A row that lacks an axis, as a baseline
// may, is shown beside every row that it agrees with.

// Groups of rows that differ in nothing but variant and `axis`, with enough values for a curve.
function sweepsAlong(axis, rows) {
  const leastValues = 3;
  const numeric = rows.filter((row) => /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(valueOn(row.axes, axis)));
  numeric.sort((a, b) => valueOn(a.axes, axis) - valueOn(b.axes, axis));
  return groupsOf(numeric, (row) => pointKey(pointWithout(row.axes, axis)))
      .map((group) => groupsOf(group, (row) => row.variant).filter((curve) => curve.length > 1))
      .filter((curves) => curves.some((curve) => curve.length >= leastValues))
      .map((curves) => ({axis, point: pointWithout(curves[0][0].axes, axis), curves}));
}

// Takes the axis that needs the fewest charts first.
function planSweeps(rows) {
  const axes = distinct(rows.flatMap((row) => row.axes.map(([axis]) => axis)));
  const choices = axes.map((axis) => sweepsAlong(axis, rows)).filter((sweeps) => sweeps.length);
  const [sweeps] = choices.sort((a, b) => a.length - b.length);
  if (!sweeps) return [];
  return [...sweeps, ...planSweeps(without(rows, sweeps.flatMap((sweep) => sweep.curves.flat())))];
}

// A group for the point of each of the `wanted` rows, with all the rows that agree with it.
function planBars(rows, wanted) {
  const atPoint = groupBy(rows, (row) => pointKey(row.axes));
  const wantedKeys = new Set(wanted.map((row) => pointKey(row.axes)));
  const points = [...atPoint].filter(([key]) => wantedKeys.has(key)).map(([, [row]]) => row.axes);
  const isPartOf = (part, point) => part.length < point.length && agreesWith(part, point);
  const rowsAt = (point) => atPoint.get(pointKey(point));
  const partsOf = (point) => points.filter((other) => isPartOf(other, point));
  const whole = points.filter((point) => !points.some((other) => isPartOf(point, other)));
  // Points that add one row each to the same others share a chart, rather than repeat those others.
  const chartKey = (point) => rowsAt(point).length === 1 && partsOf(point).length ? partsOf(point) : point;
  return groupsOf(whole, (point) => pointKey(chartKey(point))).map((group) => ({
    point: group[0].filter((axis) => group.every((point) => agreesWith([axis], point))),
    rows: [...partsOf(group[0]), ...group].flatMap(rowsAt)}));
}

// Returns {sweeps: [{axis, point, curves, references}], bars: [{point, rows}]}.
function planFamily(rows) {
  const sweeps = planSweeps(rows);
  const curves = sweeps.flatMap((sweep) => sweep.curves);
  const unswept = without(rows, curves.flat());
  for (const sweep of sweeps) {
    sweep.references = unswept.filter((row) => row.variant && agreesWith(row.axes, sweep.point));
  }
  const curveEnds = curves.map((curve) => curve.at(-1));
  // A bar alone compares nothing, so such rows share one chart, which has no point.
  const bars = planBars(rows, [...unswept, ...curveEnds]).filter((group) => group.rows.length > 1);
  const lone = without(unswept, bars.flatMap((group) => group.rows));
  return {sweeps, bars: lone.length ? [...bars, {point: [], rows: lone}] : bars};
}

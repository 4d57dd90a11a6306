// Decides which of a family's rows make curves, and which make bars.

const SWEEP_POINTS = 4;

const axesKey = (axes) => JSON.stringify(axes);
const axisValue = (row, axis) => row.axes.find(([name]) => name === axis)?.[1];
const axesWithout = (row, axis) => row.axes.filter(([name]) => name !== axis);
const isWithin = (axes, point) => axes.every(([axis, value]) => point.some(([a, v]) => a === axis && v === value));

// The rows that differ in nothing but variant and `axis`, where some variant has enough values for a curve.
function sweepsAlong(axis, rows) {
  const numeric = rows.filter((row) => /^\d+(\.\d+)?$/.test(axisValue(row, axis)));
  return groupsOf(numeric, (row) => axesKey(axesWithout(row, axis)))
      .map((group) => groupsOf(group, (row) => row.variant).filter((curve) => curve.length > 1))
      .filter((curves) => curves.some((curve) => curve.length >= SWEEP_POINTS))
      .map((curves) => curves.flat())
      .map((group) => ({axis, point: axesWithout(group[0], axis),
        rows: group.sort((a, b) => axisValue(a, axis) - axisValue(b, axis))}));
}

// Returns {sweeps: [{axis, point, rows, references}], bars: [{point, rows}]}. A row that lacks an axis, as a
// baseline may, is shown beside every row that it agrees with.
function planFamily(rows) {
  const sweeps = [];
  let unswept = rows;
  for (;;) {
    const axes = distinct(unswept.flatMap((row) => row.axes.map(([axis]) => axis)));
    const [fewest] = axes.map((axis) => sweepsAlong(axis, unswept)).filter((found) => found.length)
        .sort((a, b) => a.length - b.length);
    if (!fewest) break;
    sweeps.push(...fewest);
    const swept = new Set(fewest.flatMap((sweep) => sweep.rows));
    unswept = unswept.filter((row) => !swept.has(row));
  }
  for (const sweep of sweeps) {
    sweep.references = unswept.filter((row) => isWithin(row.axes, sweep.point) && row.variant);
  }

  const atPoint = groupBy(rows, (row) => axesKey(row.axes));
  const wanted = new Set([...unswept, ...sweeps.map((sweep) => sweep.rows.at(-1))].map((row) => axesKey(row.axes)));
  const points = [...atPoint].filter(([key]) => wanted.has(key)).map(([, [row]]) => row.axes);
  const covers = (outer, inner) => inner.length < outer.length && isWithin(inner, outer);
  const groups = points.filter((point) => !points.some((other) => covers(other, point))).map((point) => ({
    point, rows: [point, ...points.filter((other) => covers(point, other))].flatMap((axes) => atPoint.get(axesKey(axes)))}));

  // A bar alone compares nothing, so such rows share one chart.
  const bars = groups.filter((group) => group.rows.length > 1);
  const inBars = new Set(bars.flatMap((group) => group.rows));
  const lone = unswept.filter((row) => !inBars.has(row));
  if (lone.length) bars.push({point: [], rows: lone, isMixed: true});
  return {sweeps, bars};
}

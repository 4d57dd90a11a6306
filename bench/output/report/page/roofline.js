// The roofline of one run: each kernel's arithmetic rate over its arithmetic per byte, under the ceilings.

const formatFlops = (value) => formatScaled(value, 'FLOP/s');

// `ridge` is where the slope of the bandwidth meets the peak.
function roofsOf(context) {
  const bandwidth = bandwidthOf(context, 'device');
  const peakOf = (type) => context[`ceiling_device_${type}`];
  return ['f32', 'f64'].filter((type) => bandwidth > 0 && peakOf(type) > 0).map((type) => ({
    bandwidth, peak: peakOf(type), ridge: peakOf(type) / bandwidth,
    text: `${type} ceiling: ${formatFlops(peakOf(type))}`}));
}

// Left out are the rows to which these roofs do not apply: those on matrix units, which have no share of a
// ceiling, and those under the slope whose data stay in the caches.
function rooflinePoints(run) {
  const [roof] = roofsOf(run.context);
  const point = (row) => {
    const {flops_per_second: flops, bytes_per_second: bytes, memory_bytes: traffic} = row.fields;
    return {
      family: row.family, isCached: !traffic,
      x: flops / (traffic > 0 ? traffic / row.seconds : bytes), y: flops,
      tip: [shortName(row.name), `${optional(flops, formatFlops)}, ${ceilingText(row)} of the ceiling`]};
  };
  return run.rows.filter((row) => isTimed(row) && !isHostRow(row) && ceilingText(row))
      .map(point).filter(({x, isCached}) => Number.isFinite(x) && x > (isCached ? roof.ridge : 0));
}

// The first roof's label stands above its line, and the second's below, since the two can be close.
function roofLabels(roofs) {
  return backdrop((context, {scales: {x, y}}) => {
    Object.assign(context, {fillStyle: themeColour('muted'), font: `11px ${Chart.defaults.font.family}`});
    const left = x.getPixelForValue(roofs[0].ridge) + 4;
    roofs.forEach(({text, peak}, i) =>
      context.fillText(text, left, y.getPixelForValue(peak) + (i ? 13 : -6)));
  });
}

function rooflineConfig(roofs, clouds) {
  const [{ridge, peak}] = roofs;
  const points = clouds.flatMap((cloud) => cloud.points);
  const x = decadeAxis([...points.map(({x}) => x), ridge / 4, ridge * 4], formatScaled,
      {title: {display: true, text: 'FLOP per byte of memory traffic'}});
  const outlines = roofs.map((roof) => [x.min, Math.max(x.min, roof.ridge), x.max]
      .map((at) => ({x: at, y: Math.min(roof.peak, at * roof.bandwidth), tip: roof.text})));
  const roofStyle = (i) => ({pointRadius: 0, borderWidth: 1.25, borderDash: i ? [5, 4] : []});
  return plot({
    datasets: [
      ...clouds.map(({colour, points}) => line(colour, points, {showLine: false, pointRadius: 3})),
      ...outlines.map((outline, i) => line(themeColour('text'), outline, roofStyle(i)))],
    x,
    y: decadeAxis([...[...points, ...outlines.flat()].map(({y}) => y), 1.5 * peak], formatFlops),
    plugins: [roofLabels(roofs)]});
}

// `families` is of all runs, so that a family has one colour on every device.
function rooflineView(run, families) {
  const clouds = [...groupBy(rooflinePoints(run), (point) => point.family)]
      .map(([label, points]) => ({label, points, colour: seriesColour(families.indexOf(label))}));
  return el('figure.tall', legend(clouds),
      chart(`Roofline of ${run.name}`, () => rooflineConfig(roofsOf(run.context), clouds)));
}

// The roofline of one run: each kernel's arithmetic rate over its arithmetic per byte, under the ceilings.

function roofsOf(context) {
  const bandwidth = bandwidthOf(context, 'device');
  return ['f32', 'f64'].map((type) => ({type, bandwidth, peak: context[`ceiling_device_${type}`]}))
      .filter((roof) => roof.bandwidth > 0 && roof.peak > 0);
}

// Rows without a share of a ceiling run from the caches or on matrix units, to which these roofs do not apply.
function rooflinePoints(rows) {
  return rows.filter((row) => isTimed(row) && !isHostRow(row) && row.fields.ceiling_fraction > 0).map((row) => {
    const {flops_per_second: flops, bytes_per_second: bytes, memory_bytes: traffic} = row.fields;
    return {family: row.family, x: flops / (traffic > 0 ? traffic / row.seconds : bytes), y: flops,
      tip: [shortName(row.name), `${formatScaled(flops ?? 0, 'FLOP/s')}, ${formatPercent(row.fields.ceiling_fraction)} of the ceiling`]};
  }).filter(({x}) => x > 0 && Number.isFinite(x));
}

const hasRoofline = (run) => roofsOf(run.context).length > 0 && rooflinePoints(run.rows).length > 0;

function rooflineView(run, families) {
  const roofs = roofsOf(run.context);
  const points = rooflinePoints(run.rows);
  const ridge = ({peak, bandwidth}) => peak / bandwidth;
  const clouds = [...groupBy(points, (point) => point.family)]
      .map(([label, data]) => ({label, data, colour: seriesColour(families.indexOf(label))}));
  const roofText = ({type, peak}) => `${type}: ${formatScaled(peak, 'FLOP/s')}`;

  const config = () => {
    const x = decadeAxis([...points.map((point) => point.x), ridge(roofs[0]) / 4, ridge(roofs[0]) * 4],
        formatScaled, axisTitle('FLOP per byte of memory traffic'));
    const outline = (roof) => [x.min, Math.max(x.min, ridge(roof)), x.max]
        .map((at) => ({x: at, y: Math.min(roof.peak, at * roof.bandwidth), tip: roofText(roof)}));
    const labels = backdrop((context, {chartArea, scales}) => {
      Object.assign(context, {fillStyle: themeColour('muted'), font: `11px ${Chart.defaults.font.family}`});
      roofs.forEach((roof, i) => {
        const left = Math.max(chartArea.left, scales.x.getPixelForValue(ridge(roofs[0])));
        context.fillText(roofText(roof), left + 4, scales.y.getPixelForValue(roof.peak) + (i ? 13 : -6));
      });
    });
    return plot({
      datasets: [
        ...clouds.map(({colour, data}) => line(colour, data, {showLine: false, pointRadius: 4, borderWidth: 0})),
        ...roofs.map((roof, i) => line(themeColour('text'), outline(roof),
            {pointRadius: 0, borderWidth: 1.25, borderDash: i ? [5, 4] : []}))],
      x,
      y: decadeAxis([...points, ...roofs.flatMap(outline), {y: 1.5 * roofs[0].peak}].map((point) => point.y),
          (value) => formatScaled(value, 'FLOP/s')),
      plugins: [labels]});
  };
  return el('figure.tall', legend(clouds), chart(`Roofline of ${run.name}`, config));
}

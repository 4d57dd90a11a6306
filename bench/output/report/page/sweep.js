// Curves over one axis. A dashed line is a variant that does without the axis.

// The last variant on the device, which is meant to be the best, takes the device's colour.
function variantColours(rows, accent) {
  const hostRows = rows.filter(isHostRow);
  const variants = [...without(rows, hostRows).reverse(), ...hostRows].map((row) => row.variant);
  const palette = distinct([accent, ...[2, 3, 5, 4, 6, 7, 8, 9].map(seriesColour)]);
  return (row) => isBaseline(row) ? themeColour('host') : palette[variants.indexOf(row.variant) % palette.length];
}

function sweepConfig({axis, point, curves, references}, rivals, colourOf) {
  const alike = rivals.filter((row) => agreesWith(pointWithout(row.axes, axis), point));
  const rows = [...curves.flat(), ...references, ...alike];
  const measure = measureOf(rows);
  const sizeOf = (row) => Number(valueOn(row.axes, axis));
  const sizes = distinct(curves.flat().map(sizeOf)).sort((a, b) => a - b);
  const ends = [sizes[0], sizes.at(-1)];
  const values = rows.map(measure.of);
  const tip = (row) => [shortName(row.name), joined([measure.text(row), gainText(row)], ', vs first file ')];
  const datum = (row, x) => ({x, y: measure.of(row), tip: tip(row)});
  const dashed = {borderDash: [5, 4], borderWidth: 1.5, pointRadius: 0};
  const spansDecades = largest(values) > 50 * smallest(values);
  return plot({
    datasets: [
      ...curves.map((curve) => line(colourOf(curve[0]), curve.map((row) => datum(row, sizeOf(row))))),
      ...references.map((row) => line(colourOf(row), ends.map((x) => datum(row, x)), dashed))],
    x: axisWithTicks(ends[0] > 0 && ends[1] >= 8 * ends[0] ? 'logarithmic' : 'linear', sizes, formatSize),
    y: spansDecades ? decadeAxis(values, measure.format) :
                      linearAxis(measure.format, {min: 0, suggestedMax: largest(values)})});
}

function sweepFigure(sweep, rivals, accent) {
  const oneOfEach = [...sweep.references, ...sweep.curves.map(([row]) => row)];
  const colourOf = variantColours(oneOfEach, accent);
  const key = oneOfEach.filter((row) => row.variant)
      .map((row) => ({label: row.variant, colour: colourOf(row)}));
  const title = joined([`Over ${sweep.axis}`, formatPoint(sweep.point)], ', at ');
  return figure(title, legend(key), chart(title, () => sweepConfig(sweep, rivals, colourOf)));
}

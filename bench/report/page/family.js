// The charts and the table of one family in one run.

const isTimed = (row) => row.seconds > 0;
const isHostRow = (row) => row.variant === 'tbb' || row.variant === 'serial' ||
    /^host_/.test(row.fields.memory_ceiling ?? row.fields.arithmetic_ceiling);
const shortName = (name) => name.replace(/\/manual_time$/, '');
const optional = (value, format) => typeof value === 'number' && value > 0 ? format(value) : '';

function widthOf(element, share, side = 'width') {
  element.style[side] = `${100 * Math.min(1, share)}%`;
  return element;
}

// A ceiling far beyond the best bar is left off the scale, or no bar could be seen.
function barCells(rows, measure) {
  const ceilingOf = (row) => measure.isRate && row.fields.ceiling_fraction > 0 ?
      measure.of(row) / row.fields.ceiling_fraction : 0;
  const longest = largest(rows.map(measure.of));
  const scale = largest([longest, ...rows.map(ceilingOf).filter((ceiling) => ceiling < 4 * longest)]);
  const fastest = smallest(rows.filter((row) => !isHostRow(row)).map((row) => row.seconds));
  return (row, areUnlike) => {
    const kind = isHostRow(row) ? 'host' : areUnlike || row.seconds === fastest ? 'best' : 'other';
    const ceiling = ceilingOf(row);
    return el('span.track',
        ceiling > 0 && widthOf(el(ceiling <= scale ? 'i.room.capped' : 'i.room'), ceiling / scale),
        widthOf(el(`i.bar.${kind}`), measure.of(row) / scale));
  };
}

function barsFigure({point, rows, isMixed}) {
  const measure = measureOf(rows);
  const bar = barCells(rows, measure);
  const label = (row) => [row.variant, isMixed && formatPoint(row.axes)].filter(Boolean).join(', ') || row.name;
  const heading = (key, text) => el('span.heading', rows.some((row) => row.fields[key]) ? text : '');
  const ordered = [...rows.filter((row) => !isHostRow(row)), ...rows.filter(isHostRow)];
  return el(point.length ? 'div.bars' : 'div.bars.wide',
      el('span.caption', el('b', formatPoint(point))),
      el('span.heading', measure.isRate ? 'rate' : 'time taken'),
      heading('ceiling_fraction', 'ceiling'), heading('speedup_vs_tbb', 'vs TBB'),
      paged(ordered, 40, (row) => el('div.row', {title: `${row.name}\n${formatSeconds(row.seconds)}`},
          el('span.label', label(row)), bar(row, !point.length),
          el('span.value', measure.format(measure.of(row))),
          el('span.aside', optional(row.fields.ceiling_fraction, formatPercent)),
          el('span.aside', row.variant === 'tbb' ? '' : optional(row.fields.speedup_vs_tbb, formatRatio)))));
}

// The last variant, which is meant to be the best, takes the device's colour.
function variantColours(rows, accent) {
  const variants = rows.map((row) => row.variant).filter((variant) => variant !== 'tbb').reverse();
  const palette = distinct([accent, ...[2, 3, 5, 4, 6, 7, 8, 9].map(seriesColour)]);
  return (row) => row.variant === 'tbb' ? themeColour('host') : palette[variants.indexOf(row.variant) % palette.length];
}

function sweepFigure({axis, point, rows, references}, accent) {
  const measure = measureOf([...rows, ...references]);
  const sizes = distinct(rows.map((row) => Number(axisValue(row, axis))));
  const datum = (row, x) => ({x, y: measure.of(row), tip: [shortName(row.name), measure.format(measure.of(row))]});
  const curves = groupsOf(rows, (row) => row.variant);
  const named = [...curves.map(([row]) => row), ...references];
  const colourOf = variantColours(named, accent);
  const values = [...rows, ...references].map(measure.of);
  const title = [`Over ${axis}`, formatPoint(point)].filter(Boolean).join(', at ');
  const config = () => plot({
    datasets: [
      ...curves.map((curve) => line(colourOf(curve[0]), curve.map((row) => datum(row, Number(axisValue(row, axis)))))),
      ...references.map((row) => line(colourOf(row), [datum(row, sizes[0]), datum(row, sizes.at(-1))],
          {borderDash: [5, 4], borderWidth: 1.5, pointRadius: 0}))],
    x: axisWithTicks(sizes[0] > 0 && sizes.at(-1) >= 8 * sizes[0] ? 'logarithmic' : 'linear', sizes, formatSize),
    y: largest(values) > 50 * smallest(values) ? decadeAxis(values, measure.format) :
        linearAxis(measure.format, {min: 0})});
  const key = named.filter((row) => row.variant).map((row) => ({label: row.variant, colour: colourOf(row)}));
  return figure(title, legend(key), chart(title, config));
}

// Each bar is one whole use, so that a use of microseconds can be read beside one of a second.
function phasesFigure(rows, phases) {
  const parts = (row) => phases.map((phase) => row.fields[`${phase}_seconds`] ?? 0);
  const stack = (row) => {
    const total = Math.max(row.seconds, parts(row).reduce((a, b) => a + b));
    return el('span.track.stack', parts(row).map((seconds, i) => {
      const part = el('i', {title: `${phases[i]}: ${formatSeconds(seconds)}`});
      part.style.background = seriesColour(i);
      return seconds > 0 && widthOf(part, seconds / total);
    }));
  };
  const key = legend(phases.map((label, i) => ({label, colour: seriesColour(i)})));
  return figure('Where the time goes', key, groupsOf(rows, (row) => axesKey(row.axes)).map((group) => el('div.bars',
      el('span.caption', formatPoint(group[0].axes)),
      group.map((row) => el('div.row', el('span.label', row.variant), stack(row),
          el('span.value', formatSeconds(row.seconds)),
          el('span.aside'), el('span.aside', optional(row.fields.speedup_vs_tbb, formatRatio)))))));
}

function rowsTable(rows) {
  const cells = (row) => {
    if (!isTimed(row)) return [shortName(row.name), 'failed' in row ? 'failed' : 'skipped' in row ? 'skipped' : '0'];
    const measure = measureOf([row]);
    return [shortName(row.name), formatSeconds(row.seconds), measure.isRate && measure.format(measure.of(row)),
      optional(row.fields.ceiling_fraction, formatPercent), optional(row.fields.speedup_vs_tbb, formatRatio),
      optional(row.fields.spread, formatPercent), row.fields.label];
  };
  return table(['row', 'time', 'rate', 'ceiling', 'vs TBB', 'spread', ''], rows.map(cells));
}

// One note for all the rows that have the same reason.
function untimedNotes(rows, outcome) {
  const groups = groupsOf(rows.filter((row) => outcome in row), (row) => row[outcome]);
  return paged(groups, 5, ([first, ...others]) => el(`p.note.${outcome}`,
      el('b', `${shortName(first.name)}${others.length ? ` and ${others.length} more` : ''} ${outcome}: `), first[outcome]));
}

function familyView(rows, accent, phases) {
  const timed = rows.filter(isTimed);
  const {sweeps, bars} = planFamily(timed);
  const phased = timed.filter((row) => phases.filter((phase) => `${phase}_seconds` in row.fields).length > 1);
  return [
    untimedNotes(rows, 'failed'),
    el('div.figures',
        paged(bars, 12, barsFigure), paged(sweeps, 6, (sweep) => sweepFigure(sweep, accent)),
        phased.length > 0 && phasesFigure(phased, phases)),
    untimedNotes(rows, 'skipped'),
    folded(rows.length === 1 ? 'The row' : `All ${rows.length} rows`, () => rowsTable(rows))];
}

// What the page asks of a row. A point is a list of [axis, value].

const isTimed = (row) => row.seconds > 0;
const shortName = (name) => name.replace(/\/manual_time$/, '');

// The variant that a family's speed-ups are taken against. A user's own may have any name.
function baselineOf(rows) {
  const isCandidate = ({fields}) => fields.clock === 'wall' && !fields.source_hash && !(fields.speedup_vs_tbb > 0);
  if (rows.some((row) => row.variant === 'tbb') || !rows.some((row) => row.fields.speedup_vs_tbb > 0)) return 'tbb';
  return rows.find(isCandidate)?.variant ?? 'tbb';
}

const isBaseline = (row) => row.variant === row.baseline;

function isHostRow(row) {
  const {variant, fields} = row;
  const ceiling = fields.memory_ceiling ?? fields.arithmetic_ceiling;
  return isBaseline(row) || variant === 'serial' || /^host_/.test(ceiling);
}

const pointKey = (point) => JSON.stringify(point);
const valueOn = (point, axis) => point.find(([name]) => name === axis)?.[1];
const pointWithout = (point, axis) => point.filter(([name]) => name !== axis);
const agreesWith = (part, point) => part.every(([axis, value]) => valueOn(point, axis) === value);

const optional = (value, format) => Number.isFinite(value) && value > 0 ? format(value) : '';
const ceilingText = (row) => optional(row.fields.ceiling_fraction, formatPercent);
const speedupText = (row) => isBaseline(row) ? '' : optional(row.fields.speedup_vs_tbb, formatSpeedup);
const gainText = (row) => row.verdict ?? '';

// The columns that can stand beside a bar, of which these rows fill at least one cell.
const asidesOf = (rows) => [
  {heading: 'of ceiling', text: ceilingText},
  {heading: `vs ${rows[0].baseline}`, text: speedupText},
  {heading: 'vs first file', text: gainText},
].filter(({text}) => rows.some(text));

const RATE_UNITS = new Map([
  ['flops_per_second', 'FLOP/s'], ['bytes_per_second', 'B/s'], ['items_per_second', 'items/s']]);

// What a chart of these rows shows: the rate that they all have, or else their time.
function measureOf(rows) {
  const preferred = distinct(rows.map((row) => row.fields.rate)).filter((key) => RATE_UNITS.has(key));
  const key = [...preferred, ...RATE_UNITS.keys()].find((key) => rows.every((row) => row.fields[key] > 0));
  const of = (row) => key ? row.fields[key] : row.seconds;
  const format = (value) => key ? formatScaled(value, RATE_UNITS.get(key)) : formatSeconds(value);
  return {isRate: Boolean(key), of, format, text: (row) => format(of(row))};
}

// What the page asks of a row. A point is a list of [axis, value].

const BASELINE = 'tbb';

const isTimed = (row) => row.seconds > 0;
const shortName = (name) => name.replace(/\/manual_time$/, '');

function isHostRow({variant, fields}) {
  const ceiling = fields.memory_ceiling ?? fields.arithmetic_ceiling;
  return variant === BASELINE || variant === 'serial' || /^host_/.test(ceiling);
}

const pointKey = (point) => JSON.stringify(point);
const valueOn = (point, axis) => point.find(([name]) => name === axis)?.[1];
const pointWithout = (point, axis) => point.filter(([name]) => name !== axis);
const agreesWith = (part, point) => part.every(([axis, value]) => valueOn(point, axis) === value);

const optional = (value, format) => typeof value === 'number' && value > 0 ? format(value) : '';
const ceilingText = (row) => optional(row.fields.ceiling_fraction, formatPercent);
const speedupText = (row) => row.variant === BASELINE ? '' : optional(row.fields.speedup_vs_tbb, formatRatio);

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

// Numbers for people, as the console gives them: three significant digits, and prefixes in base 10.

// For an axis: 2 in place of 2.00.
const terse = (text) => text.replace(/(\.\d*?)0+(?!\d)/, '$1').replace(/\.(?!\d)/, '');

function formatNumber(value) {
  return Math.abs(value) >= 999.5 ? value.toFixed(0) : value.toPrecision(3);
}

function scaled(value, prefixes) {
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < prefixes.length; ++step) value /= 1000;
  return `${formatNumber(value)} ${prefixes[step]}`;
}

const formatSeconds = (seconds) => scaled(seconds * 1e9, ['ns', 'µs', 'ms', 's']);
const formatRatio = (ratio) => `${ratio < 1 ? ratio.toPrecision(2) : formatNumber(ratio)}×`;

function formatScaled(value, unit = '') {
  const gap = value >= 999.5 && /^[a-z]/.test(unit) ? ' ' : '';
  return (scaled(value, ['', 'k', 'M', 'G', 'T', 'P', 'E']) + gap + unit).trim();
}

function formatPercent(fraction) {
  const percent = 100 * fraction;
  return percent < 0.05 ? '<0.1%' : `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}

// An axis's value, without rounding: 4096, 64 Mi, 10 M, 16385.
function formatSize(value) {
  if (!(value >= 10000)) return String(value);
  const exact = [[1e9, 'G'], [1e6, 'M'], [2 ** 30, 'Gi'], [2 ** 20, 'Mi'], [1e3, 'k'], [2 ** 10, 'Ki']];
  const [size, prefix] = exact.find(([size]) => value % size === 0 && value / size < 1024) ?? [];
  return size ? `${value / size} ${prefix}` : String(value);
}

const formatPoint = (axes) => axes.map(([axis, value]) => `${axis} = ${formatSize(value)}`).join(', ');

const RATE_UNITS = new Map([
  ['flops_per_second', 'FLOP/s'], ['bytes_per_second', 'B/s'], ['items_per_second', 'items/s']]);

// What a chart of these rows shows: the rate that they all have, or else their time.
function measureOf(rows) {
  const named = rows.map((row) => row.fields.rate).filter((key) => RATE_UNITS.has(key));
  const key = [...distinct(named), ...RATE_UNITS.keys()].find((key) => rows.every((row) => row.fields[key] > 0));
  if (!key) return {of: (row) => row.seconds, format: formatSeconds};
  return {isRate: true, of: (row) => row.fields[key],
    format: (value) => formatScaled(value, RATE_UNITS.get(key))};
}

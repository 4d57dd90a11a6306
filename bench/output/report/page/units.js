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

function formatSpeedup(ratio) {
  return ratio < 1 ? `${formatNumber(1 / ratio)}× slower` : `${formatNumber(ratio)}× faster`;
}

function formatScaled(value, unit = '') {
  const gap = value >= 999.5 && /^[a-z]/.test(unit) ? ' ' : '';
  return (scaled(value, ['', 'k', 'M', 'G', 'T', 'P', 'E']) + gap + unit).trim();
}

function formatPercent(fraction) {
  const percent = 100 * fraction;
  return percent < 0.05 ? '<0.1%' : `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}

// An axis's value, without rounding: 16384, 64 Mi, 10 M, 1048573.
function formatSize(value) {
  if (!(value >= 100000)) return String(value);
  const exact = [[1e9, 'G'], [1e6, 'M'], [2 ** 30, 'Gi'], [2 ** 20, 'Mi'], [1e3, 'k'], [2 ** 10, 'Ki']];
  const [size, prefix] = exact.find(([size]) => value % size === 0 && value / size < 1024) ?? [];
  return size ? `${value / size} ${prefix}` : String(value);
}

const formatPoint = (axes) => axes.map(([axis, value]) => `${axis} = ${formatSize(value)}`).join(', ');

// All use of Chart.js. A chart is made when it first comes near the window, since a page can have thousands.

const pendingCharts = new Map();
const chartWatcher = new IntersectionObserver((entries) => {
  for (const {target, isIntersecting} of entries) if (isIntersecting) drawChart(target);
}, {rootMargin: '400px'});

function drawChart(frame) {
  const makeConfig = pendingCharts.get(frame);
  if (!pendingCharts.delete(frame)) return;
  chartWatcher.unobserve(frame);
  new Chart(frame.firstChild, makeConfig());
}

function chart(description, makeConfig) {
  const frame = el('div.chart', el('canvas', {role: 'img', ariaLabel: description}));
  pendingCharts.set(frame, makeConfig);
  chartWatcher.observe(frame);
  return frame;
}

// Drops every chart, and takes up the colours of the current theme.
function resetCharts() {
  chartWatcher.disconnect();
  pendingCharts.clear();
  for (const instance of Object.values(Chart.instances)) instance.destroy();
  Object.assign(Chart.defaults, {
    animation: false, maintainAspectRatio: false,
    color: themeColour('muted'), borderColor: themeColour('line')});
  Object.assign(Chart.defaults.font, {family: getComputedStyle(document.body).fontFamily, size: 11});
  Chart.defaults.plugins.legend.display = false;
}

addEventListener('beforeprint', () => [...pendingCharts.keys()].forEach(drawChart));

function linearAxis(format, more) {
  const callback = (value) => value ? terse(format(value)) : '0';
  return {type: 'linear', ticks: {maxTicksLimit: 6, callback}, ...more};
}

function axisWithTicks(type, values, format, more) {
  return {type, min: values[0], max: values.at(-1),
    afterBuildTicks: (axis) => axis.ticks = values.map((value) => ({value})),
    ticks: {maxRotation: 0, autoSkipPadding: 12, callback: (value) => format(value)}, ...more};
}

function decadeAxis(values, format, more) {
  const ticks = [];
  const last = Math.ceil(Math.log10(largest(values)));
  for (let power = Math.floor(Math.log10(smallest(values))); power <= last; ++power) ticks.push(10 ** power);
  return axisWithTicks('logarithmic', ticks, (value) => terse(format(value)), more);
}

const line = (colour, data, more) => ({data, showLine: true, borderColor: colour, backgroundColor: colour,
  borderWidth: 2, pointRadius: 2, clip: false, ...more});

// Each datum is {x, y}. `describe` gives the lines of its tooltip, and `onClick` gets the nearest.
function plot({datasets, x, y, describe = (datum) => datum.tip, plugins = [], nearest = 'xy', onClick}) {
  const callbacks = {title: () => '', label: ({raw}) => describe(raw)};
  return {type: 'scatter', data: {datasets}, plugins, options: {
    scales: {x, y},
    onClick: (event, [point]) => point && onClick?.(datasets[point.datasetIndex].data[point.index]),
    layout: {padding: {top: 6, right: 8}},
    interaction: {mode: 'nearest', axis: nearest, intersect: false},
    plugins: {tooltip: {displayColors: false, callbacks}}}};
}

// A plugin that paints behind the data. `paint` gets the canvas's context, and the chart.
const backdrop = (paint) => ({id: 'backdrop', beforeDatasetsDraw(instance) {
  instance.ctx.save();
  paint(instance.ctx, instance);
  instance.ctx.restore();
}});

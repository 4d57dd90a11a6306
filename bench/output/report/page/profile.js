// A profile of a program, as the console shows it: where the time went, the kernels, and the findings.

const PROFILE_PARTS = [
  ['start_up', 'start-up', 'drivers, contexts and queues, and shutting them down'],
  ['builds', 'builds', 'programs and kernel objects'],
  ['transfers', 'transfers', 'that no kernel hides'],
  ['kernels', 'kernels', 'the device runs one'],
  ['unexplained', 'unexplained', 'commands that were not timed may have run'],
  ['waiting', 'waiting', 'in other OpenCL calls, while the device is idle'],
  ['host', 'host', 'outside OpenCL, while the device is idle'],
  ['profiler', 'clgauge', 'comparing or capturing data'],
];

const wholeRunOf = (run) => run.allRows.find((row) => row.family === 'run' && 'host_seconds' in row.fields);

// Each line is {label, seconds, title, asides}.
function shareBars(caption, headings, lines, total) {
  const line = ({label, seconds, title, asides = []}) => el('div.row', {title},
      el('span.label', label), el('span.track', seconds > 0 && sized(el('i.bar'), seconds / total)),
      el('span.value', optional(seconds, formatSeconds) || '-'),
      [optional(seconds / total, formatPercent), ...asides].map((text) => el('span.aside', text)));
  const bars = el('div.bars', el('b.caption', caption),
      ['time', 'share', ...headings].map((text) => el('span.heading', text)), paged(lines, 12, line));
  bars.style.setProperty('--asides', '5em '.repeat(1 + headings.length));
  return bars;
}

function profileView(run) {
  const {fields} = wholeRunOf(run);
  const all = PROFILE_PARTS.map(([key, label, title]) => ({key, label, title, seconds: fields[`${key}_seconds`] ?? 0}));
  const total = all.reduce((sum, part) => sum + part.seconds, 0);
  const parts = all.filter(({key, seconds}) => !['unexplained', 'profiler'].includes(key) || seconds > 0.005 * total);
  const kernels = run.rows.filter((row) => row.family === 'kernel_total').map((row) => ({
    label: joined([row.variant, formatPoint(row.axes)], ', '), seconds: row.seconds, title: row.skipped ?? row.name,
    asides: [formatSize(row.fields.launches ?? ''), optional(row.seconds / row.fields.launches, formatSeconds)]}));
  const finding = ({id, seconds, text}) => {
    const [headline, ...rest] = text.split(/(?<=\.) /);
    return el('div.lesson', el('b', optional(seconds, formatSeconds)),
        el('div', el('b', headline), ' ', el('span.muted', `[${id}]`), el('p.muted', rest.join(' '))));
  };
  return [
    el('div.figures',
        shareBars(`The run took ${formatSeconds(total)}`, [], parts, total),
        kernels.length > 0 && shareBars('Kernels', ['launches', 'each'], kernels, total)),
    run.findings.length > 0 && el('figure', el('figcaption', el('b', 'Findings, the costliest first')),
        run.findings.map(finding))];
}

function profileSection(profiles) {
  return profiles.length ? {
    id: 'profile', title: 'Where the time went',
    content: el('div.card', columns(profiles, (run) => [runTag(run, profiles), profileView(run)]))} : null;
}

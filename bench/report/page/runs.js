// The sections about whole runs. Several runs stand side by side, each in its own colour.

function bandwidthOf(context, side) {
  return largest(['read', 'write', 'copy', 'triad'].map((op) => context[`ceiling_${side}_${op}`] ?? 0));
}

function columns(runs, draw) {
  return el(runs.length > 1 ? 'div.columns.several' : 'div.columns', runs.map((run) => {
    const column = el('div.column', draw(run));
    column.style.setProperty('--accent', seriesColour(run.index));
    return column;
  }));
}

const runTag = (run, runs) => runs.length > 1 && el('h4', swatch(seriesColour(run.index)), run.name);

function ceilingTiles(context) {
  const tile = (label, unit, device, host) => device > 0 && el('div.tile',
      el('span', label), el('b', formatScaled(device, unit)), host > 0 && el('span', `host: ${formatScaled(host, unit)}`));
  return el('div.tiles',
      tile('Memory', 'B/s', bandwidthOf(context, 'device'), bandwidthOf(context, 'host')),
      ['f32', 'f64'].map((type) =>
        tile(`Arithmetic, ${type}`, 'FLOP/s', context[`ceiling_device_${type}`], context[`ceiling_host_${type}`])));
}

function deviceCard({name, context, allRows}) {
  const count = (label, test) => allRows.some(test) && `${allRows.filter(test).length} ${label}`;
  const commit = context.git_commit && `commit ${String(context.git_commit).slice(0, 7)}${context.git_dirty ? '+' : ''}`;
  const facts = [context.cl_platform, context.cl_driver && `driver ${context.cl_driver}`,
    String(context.date ?? '').slice(0, 10), commit];
  const tally = [count('rows', () => true), count('verified', (row) => row.fields.verified),
    count('skipped', (row) => 'skipped' in row)];
  const failed = allRows.filter((row) => 'failed' in row);
  return el('article.card.device',
      el('h1', name), el('p.muted', facts.filter(Boolean).join(' · ')), ceilingTiles(context),
      'incomplete' in context && el('p.note.failed', 'This run was cut short.'),
      failed.length > 0 && el('p.note.failed', `${failed.length} failed, in ${distinct(failed.map((row) => row.family)).join(', ')}`),
      context.doubts && el('p.note.doubtful', String(context.doubts)),
      folded(tally.filter(Boolean).join(' · '), () => table(null, Object.entries(context).map(([k, v]) => [k, String(v)]))));
}

// The measured figures of a sentence stand out.
function withFigures(text) {
  const figures = /(\d[\d.]*(?:×|%| [kMGTP]? ?(?:B|FLOP|[a-z]+)\/s| [nµm]?s\b))/;
  return text.split(figures).map((part, i) => i % 2 ? el('b', part) : part);
}

const findingOf = (run, family) => run.findings.find((finding) => finding.family === family);
const questionOf = (runs, family) => runs.map((run) => findingOf(run, family)?.question).find(Boolean);
const familyId = (family) => `family-${encodeURIComponent(family)}`;

function findingsView(runs, families) {
  return el('div.card.findings', families.filter((family) => runs.some((run) => findingOf(run, family))).map((family) =>
    el('div.finding',
        el('div', el('a', {href: `#${familyId(family)}`}, family), el('p.muted', questionOf(runs, family))),
        columns(runs, (run) => findingOf(run, family) && el('p', {title: run.name}, withFigures(findingOf(run, family).text))))));
}

function familyCard(runs, family, phases) {
  const rowsOf = (run) => run.families.get(family) ?? [];
  return el('article.card.family', {id: familyId(family)},
      el('h3', family, el('span.muted', questionOf(runs, family))),
      columns(runs, (run) => [runTag(run, runs),
        rowsOf(run).length ? familyView(rowsOf(run), seriesColour(run.index), phases) : el('p.muted', 'Not in this run.')]));
}

function barsKey(runs) {
  const rows = runs.flatMap((run) => run.rows);
  return el('div.legend',
      rows.some(isHostRow) && el('span', swatch(themeColour('host')), 'host CPU, without OpenCL'),
      rows.some((row) => row.fields.ceiling_fraction) && el('span', el('i.swatch.room.capped'), 'room up to the measured ceiling'));
}

// Each is {id, title, aside, content, links}.
function runSections(runs, phases) {
  const families = distinct(runs.flatMap((run) => [...run.families.keys()]));
  const plotted = runs.filter(hasRoofline);
  const plottedFamilies = distinct(plotted.flatMap((run) => rooflinePoints(run.rows).map((point) => point.family)));
  const shownAtOnce = 60;
  return [
    families.some((family) => runs.some((run) => findingOf(run, family))) && {
      id: 'findings', title: 'Findings', content: findingsView(runs, families),
      aside: runs.length > 1 && legend(runs.map((run) => ({label: run.name, colour: seriesColour(run.index)})))},
    families.length > 0 && {
      id: 'families', title: 'Families', aside: barsKey(runs),
      content: paged(families, shownAtOnce, (family) => familyCard(runs, family, phases)),
      links: families.slice(0, shownAtOnce).map((family) => [familyId(family), family])},
    plotted.length > 0 && {
      id: 'roofline', title: 'Roofline',
      aside: el('span.muted', 'Under the slope, memory limits a kernel; under the flat part, arithmetic does.'),
      content: el('div.card', columns(plotted, (run) => [runTag(run, runs), rooflineView(run, plottedFamilies)]))}];
}

// Draws the page from the element #data, anew whenever the filter or the theme changes. The data:
//   runs: [{machine, commit, device, file, context, findings: [{family, question, text, id, seconds}],
//           lessons: [{family, gain, advice, evidence}], comparison?: {regression, lines, headings, rows},
//           rows: [{name, family, variant, axes: [[axis, value]], seconds | failed | skipped, fields, verdict?}]}]
//   histories: [{device, summary, runs: [{name, subject, date, time, hash}],
//                tracks: [{name, is_time, runs, seconds}], missing: [index], suspects: [{track, text}],
//                points: [{run, from, to, place, notes, command,
//                          changes: [{track: index | null, name, ratio, size, status, repeat}]}],
//                regressions: [{track, ratio, size, detail, since, ignored}]}]
//   version, phases, commit_url, left_out
// The address may give a start: report.html?filter=stencil&theme=dark

// A name matches if it has all the words of one of the alternatives, which commas divide.
function matcher(filter) {
  const alternatives = filter.toLowerCase().split(',').map((words) => words.match(/\S+/g)).filter(Boolean);
  return (name) => !alternatives.length ||
      alternatives.some((words) => words.every((word) => name.toLowerCase().includes(word)));
}

// In other projects, many a benchmark is a family of one row. Those are better seen together.
function gatherSingles(runs) {
  const rows = runs.filter((run) => !run.context.clgauge_version).flatMap((run) => run.rows);
  const singles = groupsOf(rows, (row) => row.family)
      .filter((family) => family.every((row) => row.name === family[0].name));
  if (singles.length < 2) return;
  for (const row of singles.flat()) {
    Object.assign(row, {family: 'Single benchmarks', variant: shortName(row.name), axes: []});
  }
}

// Gives each row its family's host baseline, and each run of a history the address of its commit.
function linkData({runs, histories, commit_url: commitUrl}) {
  for (const family of runs.flatMap((run) => groupsOf(run.rows, (row) => row.family))) {
    const baseline = baselineOf(family);
    for (const row of family) row.baseline = baseline;
  }
  for (const run of histories.flatMap((history) => history.runs)) run.url = commitUrl && run.hash && commitUrl + run.hash;
}

function filteredRuns(runs, matches) {
  return runs.map((run, index) => {
    const rows = run.rows.filter((row) => matches(row.name));
    const hasNamesake = runs.some((other) => other !== run && other.device === run.device);
    const isUnnamed = !run.context.cl_device && !run.context.cpu_model;
    return {
      ...run, rows, allRows: run.rows, families: groupBy(rows, (row) => row.family),
      colour: seriesColour(index),
      name: isUnnamed ? run.file : hasNamesake ? `${run.device} (${run.file})` : run.device};
  });
}

function render(data, filter) {
  resetCharts();
  const matches = matcher(filter);
  const runs = filteredRuns(data.runs, matches);
  const histories = data.histories.map((history, index) => historySection(history, index, matches));
  const standing = standingSection(data.histories, matches);
  const profiles = runs.filter(wholeRunOf);
  const others = without(runs, profiles);
  const sections = [
    comparisonSection(runs, matches), profileSection(profiles), lessonsSection(others), findingsSection(others),
    ...histories, familiesSection(others, data.phases), rooflineSection(others),
  ].filter(Boolean);
  const sectionView = ({id, title, aside, content}) =>
    el('section', {id}, el('div.title', el('h2', title), aside), content);
  const link = (selector, id, text) => el(selector, {href: `#${id}`, title: text}, text);

  document.title = `clgauge: ${runs.map((run) => run.name).join(', ')}`;
  document.getElementById('contents').replaceChildren(el('div',
      [standing, ...sections].filter(Boolean).map(({id, title, links = []}) =>
        [link('a', id, title), links.map(([target, text]) => link('a.minor', target, text))])));
  document.getElementById('report').replaceChildren(el('div',
      standing && sectionView(standing),
      columns(runs, deviceCard),
      data.left_out > 0 && el('p.note.doubtful', `Files left out as unusable: ${data.left_out}`),
      sections.map(sectionView),
      !sections.length && el('p.empty', 'No row matches the filter.'),
      el('footer.muted', `Made by clgauge ${data.version}`)));
}

addEventListener('DOMContentLoaded', () => {
  const data = JSON.parse(document.getElementById('data').textContent);
  const start = new URLSearchParams(location.search);
  const filter = document.getElementById('filter');
  const root = document.documentElement;
  const prefersDark = matchMedia('(prefers-color-scheme: dark)');
  const useTheme = (isDark) => {
    root.classList.toggle('dark', isDark);
    render(data, filter.value);
  };

  gatherSingles(data.runs);
  linkData(data);
  let typing;
  filter.value = start.get('filter') ?? '';
  filter.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => render(data, filter.value), 120);
  };
  prefersDark.onchange = () => useTheme(prefersDark.matches);
  document.getElementById('theme').onclick = () => useTheme(!root.classList.contains('dark'));
  useTheme(start.has('theme') ? start.get('theme') === 'dark' : prefersDark.matches);
});

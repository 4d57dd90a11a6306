// The sections about whole runs. Several runs stand side by side, each in its own colour.
// A section is {id, title, aside, content, links}, or null if it has nothing to show.

function columns(runs, draw) {
  return el(runs.length > 1 ? 'div.columns.several' : 'div.columns', runs.map((run) => {
    const column = el('div.column', draw(run));
    column.style.setProperty('--accent', run.colour);
    return column;
  }));
}

const runTag = (run, runs) => runs.length > 1 && el('h4', swatch(run.colour), run.name);
const familiesOf = (runs) => distinct(runs.flatMap((run) => [...run.families.keys()]));
const findingsOf = (run, family) => run.findings.filter((finding) => finding.family === family);
const questionOf = (runs, family) => runs.map((run) => findingsOf(run, family)[0]?.question).find(Boolean);
const familyId = (family) => `family-${encodeURIComponent(family)}`;

// The measured figures of a sentence stand out, and what it has in brackets stands back.
function sentenceView(text) {
  const marked = /(\d[\d.]*(?:×|%| [kMGTP]? ?(?:B|FLOP|[a-z]+)\/s| [nµm]?s\b)|\([^()]*\))/;
  const mark = (part) => el(part.startsWith('(') ? 'span.muted' : 'b', part);
  return el('li', text.replaceAll(' = ', '\u00a0=\u00a0').split(marked)
      .map((part, i) => i % 2 ? mark(part) : part));
}

// `compare`'s verdicts on each file that has an earlier one from its machine.
function comparisonSection(runs, matches) {
  const tones = {slower: 'bad', failed: 'bad', faster: 'good', unsure: 'doubtful'};
  const card = ({file, machine, comparison: {regression, lines: [headline, ...changes], headings, rows}}) => {
    const cells = (row) => row.map((text, i) => headings[i] === 'verdict' ?
      el(`span.${tones[text] ?? 'muted'}`, text) : i === 0 ? shortName(text) : text);
    const shown = rows.filter(([name]) => matches(name));
    return el('article.card.verdicts',
        el(regression ? 'h3.bad' : 'h3', headline),
        [`${file} against ${runs[machine].file}`, ...changes].map((text) => el('p.muted', text)),
        shown.length > 0 && table(headings, shown.map(cells)));
  };
  const compared = runs.filter((run) => run.comparison);
  return compared.length ? {id: 'comparison', title: 'Comparison', content: compared.map(card)} : null;
}

function lessonsSection(runs) {
  const lessonsOf = (run) => run.lessons.filter(({family}) => run.families.has(family));
  const taught = runs.filter((run) => lessonsOf(run).length);
  if (!taught.length) return null;
  const entry = ({family, gain, advice, evidence}) => el('div.lesson',
      el('b', formatSpeedup(gain)),
      el('div', el('a', {href: `#${familyId(family)}`}, advice), el('p.muted', evidence)));
  return {
    id: 'lessons', title: 'What gains most',
    content: el('div.card', columns(taught, (run) => [runTag(run, runs), lessonsOf(run).map(entry)]))};
}

function findingsSection(runs) {
  // A finding may name a family of which its run has no rows to filter.
  const shown = new Set(familiesOf(runs));
  const measured = new Set(runs.flatMap((run) => run.allRows.map((row) => row.family)));
  const families = distinct(runs.flatMap((run) => run.findings.map((finding) => finding.family)))
      .filter((family) => shown.has(family) || (shown.size > 0 && !measured.has(family)));
  if (!families.length) return null;
  const answer = (run, findings) => findings.length > 0 &&
    el('ul', {title: run.name}, findings.flatMap(({text}) => text.split(/(?<=\.) /)).map(sentenceView));
  const title = (family) => shown.has(family) ? el('a', {href: `#${familyId(family)}`}, family) : el('b', family);
  const entry = (family) => el('div.finding',
      el('div', title(family), el('p.muted', questionOf(runs, family))),
      columns(runs, (run) => answer(run, findingsOf(run, family))));
  const card = (pageSize) => el('div.card.findings', paged(families, pageSize, entry));
  const hasLessons = families.length > 1 && runs.some((run) => run.lessons.length);
  return {
    id: 'findings', title: 'Findings',
    aside: runs.length > 1 && legend(runs.map(({name, colour}) => ({label: name, colour}))),
    content: hasLessons ? folded(`All that ${families.length} families found`, () => card(Infinity)) : card(5)};
}

// The timed rows of the other files from this run's machine that compete with one of its families: that same
// family, or else those that the run lacks, as when a kernel was saved under a new name.
function rivalsOf(run, family, runs) {
  const inOther = (other) => other.families.get(family) ?? other.rows.filter((row) => !run.families.has(row.family));
  return runs.filter((other) => other !== run && other.machine === run.machine).flatMap(inOther).filter(isTimed);
}

function familiesSection(runs, phases) {
  const shownAtOnce = 60;
  const families = familiesOf(runs);
  if (!families.length) return null;
  const view = (run, family) => run.families.has(family) ?
      familyView(run.families.get(family), rivalsOf(run, family, runs), run.colour, phases) :
      el('p.muted', 'Not in this run.');
  const card = (family) => el('article.card.family', {id: familyId(family)},
      el('h3', family, el('span.muted', questionOf(runs, family))),
      columns(runs, (run) => [runTag(run, runs), view(run, family)]));
  const rows = runs.flatMap((run) => run.rows);
  return {
    id: 'families', title: 'Families',
    aside: el('div.legend',
        rows.some(isHostRow) && el('span', swatch(themeColour('host')), 'host CPU, without OpenCL'),
        rows.some(ceilingText) && el('span', el('i.swatch.room.capped'), 'room up to the measured ceiling')),
    content: paged(families, shownAtOnce, card),
    links: families.slice(0, shownAtOnce).map((family) => [familyId(family), family])};
}

function rooflineSection(runs) {
  const plotted = runs.filter((run) => roofsOf(run.context).length && rooflinePoints(run).length);
  if (!plotted.length) return null;
  const families = distinct(plotted.flatMap(rooflinePoints).map((point) => point.family));
  return {
    id: 'roofline', title: 'Roofline',
    aside: el('span.muted', 'Under the slope memory limits a kernel, and under the flat part arithmetic.'),
    content: el('div.card', columns(plotted, (run) => [runTag(run, runs), rooflineView(run, families)]))};
}

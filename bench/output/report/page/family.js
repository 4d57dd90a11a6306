// The charts and the table of one family in one run.

function rowsTable(rows) {
  const asides = asidesOf(rows);
  const cells = (row) => {
    if (!isTimed(row)) return [['failed', 'skipped'].find((outcome) => outcome in row) ?? '0'];
    const measure = measureOf([row]);
    return [formatSeconds(row.seconds), measure.isRate && measure.text(row), ...asides.map(({text}) => text(row)),
      optional(row.fields.spread, formatPercent), row.fields.label];
  };
  return table(['row', 'time', 'rate', ...asides.map(({heading}) => heading), 'spread', 'note'],
      rows.map((row) => [shortName(row.name), ...cells(row)]));
}

// One note for all the rows that have the same reason.
function untimedNotes(rows, outcome) {
  const note = ([first, ...others]) => el(`p.note.${outcome}`,
      el('b', shortName(first.name), others.length > 0 && ` and ${others.length} more`, ` ${outcome}: `),
      first[outcome]);
  return paged(groupsOf(rows.filter((row) => outcome in row), (row) => row[outcome]), 5, note);
}

function kernelPhases(rows) {
  const prefix = 'kernel_seconds_';
  const keys = distinct(rows.flatMap((row) => Object.keys(row.fields))).filter((key) => key.startsWith(prefix));
  return keys.map((key) => ({label: key.slice(prefix.length), key}));
}

// `rivals` are the rows of other files from the same machine, with which these share their scales.
function familyView(rows, rivals, accent, phaseNames) {
  const timed = rows.filter(isTimed);
  const {sweeps, bars} = planFamily(timed);
  const split = (title, phases) => {
    const phased = timed.filter((row) => phases.filter(({key}) => key in row.fields).length > 1);
    return phased.length > 0 && phasesFigure(title, phased, phases);
  };
  const kinds = [paged(bars, 12, (group) => barsFigure(group, rivals)),
    paged(sweeps, 6, (sweep) => sweepFigure(sweep, rivals, accent))];
  return [
    untimedNotes(rows, 'failed'),
    el('div.figures', sweeps.length && bars.length ? kinds.map((kind) => el('div.pile', kind)) : kinds),
    split('Where the time goes', phaseNames.map((label) => ({label, key: `${label}_seconds`}))),
    split('The time of each kernel', kernelPhases(timed)),
    untimedNotes(rows, 'skipped'),
    folded(rows.length === 1 ? 'The row' : `All ${rows.length} rows`, () => rowsTable(rows))];
}

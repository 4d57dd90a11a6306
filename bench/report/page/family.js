// The charts and the table of one family in one run.

function rowsTable(rows) {
  const cells = (row) => {
    if (!isTimed(row)) return [['failed', 'skipped'].find((outcome) => outcome in row) ?? '0'];
    const measure = measureOf([row]);
    return [formatSeconds(row.seconds), measure.isRate && measure.text(row), ceilingText(row),
      speedupText(row), optional(row.fields.spread, formatPercent), row.fields.label];
  };
  return table(['row', 'time', 'rate', 'ceiling', 'vs TBB', 'spread', 'note'],
      rows.map((row) => [shortName(row.name), ...cells(row)]));
}

// One note for all the rows that have the same reason.
function untimedNotes(rows, outcome) {
  const note = ([first, ...others]) => el(`p.note.${outcome}`,
      el('b', shortName(first.name), others.length > 0 && ` and ${others.length} more`, ` ${outcome}: `),
      first[outcome]);
  return paged(groupsOf(rows.filter((row) => outcome in row), (row) => row[outcome]), 5, note);
}

function familyView(rows, accent, phases) {
  const timed = rows.filter(isTimed);
  const {sweeps, bars} = planFamily(timed);
  const phased = timed.filter((row) => phases.filter((phase) => `${phase}_seconds` in row.fields).length > 1);
  const kinds = [paged(bars, 12, barsFigure), paged(sweeps, 6, (sweep) => sweepFigure(sweep, accent))];
  return [
    untimedNotes(rows, 'failed'),
    el('div.figures', sweeps.length && bars.length ? kinds.map((kind) => el('div.pile', kind)) : kinds),
    phased.length > 0 && phasesFigure(phased, phases),
    untimedNotes(rows, 'skipped'),
    folded(rows.length === 1 ? 'The row' : `All ${rows.length} rows`, () => rowsTable(rows))];
}

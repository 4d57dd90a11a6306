// The card at the top that says what a run measured, and whether it can be trusted.

// `side` is 'device' or 'host'.
function bandwidthOf(context, side) {
  return largest(['read', 'write', 'copy', 'triad'].map((op) => context[`ceiling_${side}_${op}`] ?? 0));
}

function ceilingTiles(context) {
  const tile = (label, unit, ceilingOf) => ceilingOf('device') > 0 && el('div.tile',
      el('span', label),
      el('b', formatScaled(ceilingOf('device'), unit)),
      el('span', optional(ceilingOf('host'), (host) => `host: ${formatScaled(host, unit)}`)));
  const arithmetic = (type) =>
    tile(`Arithmetic ceiling, ${type}`, 'FLOP/s', (side) => context[`ceiling_${side}_${type}`]);
  const memory = tile('Memory ceiling', 'B/s', (side) => bandwidthOf(context, side));
  return el('div.tiles', memory, ['f32', 'f64'].map(arithmetic));
}

function runFacts({cl_platform: platform, cl_driver: driver, date, git_dirty: dirty}, commit) {
  return joined([platform, driver && `driver ${driver}`, date && String(date).slice(0, 10),
    commit && `commit ${commit.slice(0, 7)}${dirty ? '+' : ''}`], ' · ');
}

function deviceCard({name, commit, context, allRows}) {
  const count = (label, rows) => rows.length > 0 && `${label}: ${rows.length}`;
  const failed = allRows.filter((row) => 'failed' in row);
  const failedFamilies = distinct(failed.map((row) => row.family)).join(', ');
  const tally = [count('Rows', allRows), count('verified', allRows.filter((row) => row.fields.verified)),
    count('skipped', allRows.filter((row) => 'skipped' in row))];
  const contextTable = () => table(null, Object.entries(context).map(([key, value]) => [key, String(value)]));
  return el('article.card.device',
      el('h1', name), el('p.muted', runFacts(context, commit)), ceilingTiles(context),
      'incomplete' in context && el('p.note.failed', 'This run was cut short.'),
      failed.length > 0 && el('p.note.failed', `${count('Failed rows', failed)}, in ${failedFamilies}`),
      'doubts' in context && el('p.note.doubtful', context.doubts),
      folded(joined(tally, ' · '), contextTable));
}

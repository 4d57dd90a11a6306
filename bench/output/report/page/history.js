// The sections about a store: the regressions that still stand, and for each series its change points and each
// row over the commits.

const changeTone = ({ratio, status}) => status !== 'stands' ? 'muted' : ratio > 1 ? 'bad' : 'good';

const changeBadge = (change) =>
  el(`span.badge.${changeTone(change)}`, change.size, change.status !== 'stands' && `, ${change.status}`);

// A row that fails is worse than any that is slow, and an ignored one comes last.
const severity = ({ratio, ignored}) => ignored ? 0 : ratio ?? Number.MAX_VALUE;

// The text, with a link on each name of a run's commit.
function withCommitLinks(text, runs) {
  return text.split(/\b([0-9a-f]{7})\b/).map((part, i) => {
    const url = i % 2 && runs.find(({hash}) => hash.startsWith(part))?.url;
    return url ? el('a', {href: url, rel: 'noreferrer'}, part) : part;
  });
}

const dayOf = ({time}) => time > 0 ? new Date(1000 * time).toISOString().slice(0, 10) : '';

function standingSection(histories, matches) {
  if (!histories.length) return null;
  const regressions = histories.flatMap(({regressions, tracks, device, runs}) =>
    regressions.map((regression) => ({...regression, device, runs, name: tracks[regression.track].name})));
  const shown = regressions.filter(({name}) => matches(name)).sort((a, b) => severity(b) - severity(a));
  const entry = ({name, device, runs, size, detail, since, ignored}) => el('div.regression',
      el('span', el(ignored ? 'span.badge.muted' : 'span.badge.bad', size)),
      el('b', shortName(name), ignored && el('span.muted', ' (ignored)')),
      el('span', detail),
      el('span.muted', withCommitLinks(joined([since, histories.length > 1 && device], ' · '), runs)));
  return {
    id: 'standing', title: 'Still standing',
    aside: el('span.muted', shown.length ? 'Rows that are slower than they once were, or that now fail.' :
                            regressions.length ? 'No regression among these rows.' : 'No regression.'),
    content: shown.length > 0 && el('div.card.findings', paged(shown, 10, entry))};
}

// `changes` have the range of their change point. A gradual one is a band, and one in most rows is dashed.
function changeMarks(changes) {
  return backdrop((context, {chartArea, scales}) => {
    for (const {from, to, ratio, track} of changes) {
      const [left, right] = [from + 0.5, to - 0.5].map((run) => scales.x.getPixelForValue(run));
      const colour = themeColour(ratio > 1 ? 'bad' : 'good');
      Object.assign(context, {strokeStyle: colour, fillStyle: colour, lineWidth: 1.5, globalAlpha: 0.08});
      context.fillRect(left, chartArea.top, right - left, chartArea.height);
      if (right > left) continue;
      context.globalAlpha = 1;
      context.setLineDash(track === null ? [3, 4] : []);
      context.beginPath();
      context.moveTo(left, chartArea.top);
      context.lineTo(left, chartArea.bottom);
      context.stroke();
    }
  });
}

function trackConfig(runs, track, changes) {
  const times = track.seconds;
  const data = times.map((y, i) => ({x: track.runs[i], y}));
  const about = ({name, subject, date}) => [name, subject.slice(0, 48), date].filter(Boolean);
  const ends = distinct([0, Math.floor(runs.length / 2), runs.length - 1]);
  const label = (run) => [dayOf(runs[run]), runs[run].name.slice(0, 14)].filter(Boolean);
  const format = track.is_time ? formatSeconds : (value) => formatScaled(value);
  const x = axisWithTicks('linear', ends, label, {grid: {display: false}});
  x.ticks.align = 'inner';
  return plot({
    datasets: [line(seriesColour(0), data, {borderWidth: 1.25, pointRadius: times.length > 50 ? 0 : 1.5})],
    x,
    // A least span, so that a steady row looks steady.
    y: linearAxis(format, {suggestedMin: 0.85 * largest(times), suggestedMax: 1.15 * smallest(times)}),
    nearest: 'x',
    describe: ({x, y}) => [format(y), ...about(runs[x])],
    onClick: ({x}) => runs[x].url && open(runs[x].url, '_blank', 'noreferrer'),
    plugins: [changeMarks(changes)]});
}

function changePointsView(history, matches) {
  const isShown = ({track, name, repeat}) => !repeat && (track === null || matches(name));
  const changeLine = (change) => el('div.change', changeBadge(change),
      change.track === null ? el('b', change.name) : shortName(change.name));
  const points = history.points.map((point) => ({...point, changes: point.changes.filter(isShown)}))
      .filter((point) => point.changes.length).reverse();
  const entry = ({run, place, notes, command, changes}) => el('div.finding',
      el('div', el('b', withCommitLinks(place, history.runs)), el('p.muted', dayOf(history.runs[run]))),
      el('div', paged(changes, 6, changeLine), notes.map((note) => el('p.muted', note)),
          command && el('p.muted', 'To find the commit: ', el('code', command))));
  return points.length > 0 && el('div.card.findings', paged(points, 10, entry));
}

function historySection(history, index, matches) {
  const changes = groupBy(
      history.points.flatMap(({from, to, changes}) => changes.map((change) => ({from, to, ...change}))),
      (change) => change.track);
  const severities = new Map(history.regressions.map((regression) => [regression.track, severity(regression)]));
  const remarks = new Map([
    ...history.missing.map((track) => [track, 'no longer run']),
    ...history.suspects.map(({track, text}) => [track, text])]);
  const tracks = history.tracks
      .map((track, i) => ({...track, changes: changes.get(i) ?? [], remark: remarks.get(i),
        urgency: severities.get(i) || +(changes.has(i) || remarks.has(i))}))
      .filter((track) => matches(track.name));
  if (!tracks.length) return null;
  const trackCard = (track) => el('figure.card.trend',
      el('figcaption', el('b', shortName(track.name)),
          el('span', track.changes.slice(-3).map(changeBadge), track.remark && el('span.badge.doubtful', track.remark))),
      chart(`${track.name} over the runs`,
          () => trackConfig(history.runs, track, [...track.changes, ...changes.get(null) ?? []])));
  return {
    id: `history-${index}`, title: `History of ${history.device}`, aside: el('span.muted', history.summary),
    content: [
      changePointsView(history, matches),
      el('div.trends', paged(tracks.sort((a, b) => b.urgency - a.urgency), 24, trackCard))]};
}

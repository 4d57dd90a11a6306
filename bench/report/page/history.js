// The section about one series of a store: its steps, then each row over the commits.

const stepTone = ({ratio, standing}) => standing !== 'stands' ? 'muted' : ratio > 1 ? 'bad' : 'good';

const stepBadge = (change) =>
  el(`span.badge.${stepTone(change)}`, change.size, change.standing !== 'stands' && `, ${change.standing}`);

// `steps` are changes with their `run`. Those in most rows are dashed.
function stepMarks(steps) {
  return backdrop((context, {chartArea, scales}) => {
    for (const step of steps) {
      const x = scales.x.getPixelForValue(step.run - 0.5);
      Object.assign(context, {strokeStyle: themeColour(step.ratio > 1 ? 'bad' : 'good'), lineWidth: 1.5});
      context.setLineDash(step.track === null ? [3, 4] : []);
      context.beginPath();
      context.moveTo(x, chartArea.top);
      context.lineTo(x, chartArea.bottom);
      context.stroke();
    }
  });
}

function trackConfig(runs, track, steps) {
  const data = track.seconds.map((y, x) => ({x, y})).filter(({y}) => y !== null);
  const times = data.map(({y}) => y);
  const about = ({name, subject, date}) => [name, subject.slice(0, 48), date].filter(Boolean);
  const ends = distinct([0, Math.floor(runs.length / 2), runs.length - 1]);
  const x = axisWithTicks('linear', ends, (run) => runs[run].name.slice(0, 14), {grid: {display: false}});
  x.ticks.align = 'inner';
  return plot({
    datasets: [line(seriesColour(0), data, {borderWidth: 1.25, pointRadius: runs.length > 50 ? 0 : 1.5})],
    x,
    // A least span, so that a steady row looks steady.
    y: linearAxis(formatSeconds, {suggestedMin: 0.85 * largest(times), suggestedMax: 1.15 * smallest(times)}),
    nearest: 'x',
    describe: ({x, y}) => [formatSeconds(y), ...about(runs[x])],
    plugins: [stepMarks(steps)]});
}

function eventsView(history, isShown) {
  const changeLine = (change) => el('div.change', stepBadge(change),
      change.track === null ? el('b', 'most rows at once') : shortName(history.tracks[change.track].name));
  const events = history.events.map((event) => ({...event, changes: event.changes.filter(isShown)}))
      .filter((event) => event.changes.length).reverse();
  const entry = ({place, notes, changes}) => el('div.finding',
      el('b', place), el('div', paged(changes, 6, changeLine), notes.map((note) => el('p.muted', note))));
  return events.length > 0 && el('div.card.findings', paged(events, 10, entry));
}

function historySection(history, index, matches) {
  const allSteps = history.events.flatMap(({run, changes}) => changes.map((change) => ({run, ...change})));
  const steps = groupBy(allSteps, (step) => step.track);
  const tracks = history.tracks.map((track, i) => ({...track, steps: steps.get(i) ?? []}))
      .filter((track) => matches(track.name));
  if (!tracks.length) return null;
  const urgency = ({steps}) => steps.some((step) => stepTone(step) === 'bad') ? 2 : Math.sign(steps.length);
  const trackCard = (track) => el('figure.card.trend',
      el('figcaption', el('b', shortName(track.name)), el('span', track.steps.slice(-3).map(stepBadge))),
      chart(`${track.name} over the runs`,
          () => trackConfig(history.runs, track, [...track.steps, ...steps.get(null) ?? []])));
  return {
    id: `history-${index}`, title: `History of ${history.device}`, aside: el('span.muted', history.summary),
    content: [
      eventsView(history, (change) => change.track === null || matches(history.tracks[change.track].name)),
      el('div.trends', paged(tracks.sort((a, b) => urgency(b) - urgency(a)), 24, trackCard))]};
}

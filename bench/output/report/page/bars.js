// Bar charts. They are made of elements, so that their names and figures can be searched and copied.

function sized(element, share) {
  element.style.width = `${100 * Math.min(1, share)}%`;
  return element;
}

function barLine(row, label, track, figures) {
  const [value, ...asides] = figures;
  return el('div.row', {title: joined([row.name, formatSeconds(row.seconds), row.fields.label], '\n')},
      el('span.label', label), track, el('span.value', value), asides.map((text) => el('span.aside', text)));
}

// Gives a function that draws a row's bar, and behind it the room up to that row's ceiling. The scale has room
// for the `rivals` too.
function barPainter(rows, rivals, measure, marksFastest) {
  const ceilingOf = (row) => (measure.isRate && measure.of(row) / row.fields.ceiling_fraction) || 0;
  const all = [...rows, ...rivals];
  const longest = largest(all.map(measure.of));
  // A ceiling far beyond the best bar is left off the scale, or no bar could be seen.
  const scale = largest([longest, ...all.map(ceilingOf).filter((ceiling) => ceiling < 4 * longest)]);
  const onDevice = rows.filter((row) => !isHostRow(row)).map(measure.of);
  const best = measure.isRate ? largest(onDevice) : smallest(onDevice);
  return (row) => {
    const kind = isHostRow(row) ? 'host' : marksFastest && measure.of(row) !== best ? 'other' : 'best';
    const room = ceilingOf(row) / scale;
    return el('span.track',
        room > 0 && sized(el(room <= 1 ? 'i.room.capped' : 'i.room'), room),
        sized(el(`i.bar.${kind}`), measure.of(row) / scale));
  };
}

function barsFigure({point, rows}, familyRivals) {
  const names = new Set(rows.map((row) => row.name));
  const isAtPoint = ({axes}) => point.length > 0 && (agreesWith(point, axes) || agreesWith(axes, point));
  const hasTwin = familyRivals.some((row) => names.has(row.name));
  const rivals = familyRivals.filter((row) => names.has(row.name) || isAtPoint(row) || (!point.length && !hasTwin));
  const measure = measureOf([...rows, ...rivals]);
  const asides = asidesOf([...rows, ...rivals]);  // with the rivals' too, so that the tracks are equally wide
  const hasPoint = point.length > 0;
  const bar = barPainter(rows, rivals, measure, hasPoint);
  const ownAxes = (row) => row.axes.filter((axis) => !agreesWith([axis], point));
  const label = (row) => joined([row.variant, formatPoint(ownAxes(row))], ', ') || row.name;
  const figures = (row) => [measure.text(row), ...asides.map(({text}) => text(row))];
  const hostRows = rows.filter(isHostRow);
  const bars = el(hasPoint ? 'div.bars' : 'div.bars.wide',
      el('b.caption', formatPoint(point)),
      el('span.heading', measure.isRate ? 'rate' : 'time taken'),
      asides.map(({heading, text}) => el('span.heading', rows.some(text) && heading)),
      paged([...without(rows, hostRows), ...hostRows], 40,
          (row) => barLine(row, label(row), bar(row), figures(row))));
  bars.style.setProperty('--asides', 'var(--aside) '.repeat(asides.length) || ' ');
  return bars;
}

// Each bar is one whole use, so that a use of microseconds can be read beside one of a second.
// Each phase is {label, key}, with its seconds in that field of a row.
function phasesFigure(title, rows, phases) {
  const stack = (row) => {
    const parts = phases.map(({key}) => row.fields[key] ?? 0);
    const total = Math.max(row.seconds, parts.reduce((a, b) => a + b));
    return el('span.track.stack', parts.map((seconds, i) => {
      const part = el('i', {title: `${phases[i].label}: ${formatSeconds(seconds)}`});
      part.style.background = seriesColour(i);
      return sized(part, seconds / total);
    }));
  };
  const leadingAxis = (row) => row.axes.slice(0, 1);
  const label = (row) => joined([row.variant, formatPoint(row.axes.slice(1))], ', ');
  const bars = (group) => el('div.bars',
      el('b.caption', formatPoint(leadingAxis(group[0]))),
      group.map((row) => barLine(row, label(row), stack(row), [formatSeconds(row.seconds)])));
  const key = phases.map((phase, i) => ({...phase, colour: seriesColour(i)}))
      .filter((phase) => rows.some((row) => row.fields[phase.key] > 0));
  return figure(title, legend(key),
      el('div.figures', groupsOf(rows, (row) => pointKey(leadingAxis(row))).map(bars)));
}

// Building blocks of the page. Strings become text nodes, so no name is ever read as markup.

// el('td.number', {title: '…'}, children…). Children may be nested lists; null and false are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) element.append(child);
  }
  return element;
}

// Draws a long list a page at a time, with a button for the next.
function paged(items, pageSize, draw) {
  const shown = items.slice(0, pageSize).map(draw);
  const rest = items.slice(pageSize);
  if (!rest.length) return shown;
  const more = el('button.more', {type: 'button'}, `Show more (${rest.length} left)`);
  more.onclick = () => more.replaceWith(...paged(rest, pageSize, draw));
  return [...shown, more];
}

// Its content is made when it is first opened.
function folded(summary, makeContent) {
  const details = el('details', el('summary', summary));
  details.addEventListener('toggle', () => details.append(makeContent()), {once: true});
  return details;
}

function table(headings, rows) {
  return el('div.scrolls', el('table',
      headings && el('thead', el('tr', headings.map((heading) => el('th', heading)))),
      el('tbody', rows.map((cells) => el('tr', cells.map((cell) => el('td', cell)))))));
}

function swatch(colour) {
  const dot = el('i.swatch');
  dot.style.background = colour;
  return dot;
}

const legend = (entries) =>
  el('div.legend', entries.map(({label, colour}) => el('span', swatch(colour), label)));

const figure = (title, key, content) =>
  el('figure', el('figcaption', el('b', title), key), content);

const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const seriesColour = (index) => themeColour(`series-${index % 10}`);

// Building elements and writing numbers. Strings only ever become text nodes.

const byId = id => document.getElementById(id);

function filled(node, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name === 'style') Object.entries(value).forEach(([key, text]) => node.style.setProperty(key, text));
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(child => child !== false && child !== ''));
  return node;
}
const html = (tag, properties = {}, ...children) => filled(document.createElement(tag), properties, children);
const svg = (tag, properties = {}, ...children) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), properties, children);
const show = (id, ...children) => byId(id).replaceChildren(...children.flat().filter(Boolean));

const faint = text => html('span', {class: 'faint'}, text);
const pill = state => html('span', {class: `pill ${state}`}, state);
const dot = color => html('span', {class: 'dot', style: {'--tone': color}});
const stageVariable = number => `--stage-${(number - 1) % 6}`;
const stageColor = number => `var(${stageVariable(number)})`;
const meter = (share, color) =>
  html('div', {class: 'meter'}, html('div', {style: {width: `${100 * Math.min(share, 1)}%`, '--tone': color}}));

// The first `limit` items as elements, and a line for the rest.
function limited(items, limit, make) {
  const rest = items.length > limit && html('p', {class: 'faint'}, `and ${exact(items.length - limit)} more`);
  return [items.slice(0, limit).map(make), rest];
}

// A heading that starts with # is that of a column of numbers.
function table(headings, items, cellsOf) {
  if (!items.length) return [faint('None.')];
  const kind = column => ({class: headings[column].startsWith('#') && 'number'});
  const [rows, rest] = limited(items, 500, (item, index) =>
    html('tr', {}, cellsOf(item, index).map((cell, column) => html('td', kind(column), cell))));
  const head = html('tr', {}, headings.map((heading, column) => html('th', kind(column), heading.replace('#', ''))));
  return [html('table', {}, head, rows), rest];
}

function scaled(amount, units) {
  let unit = 0;
  for (amount = Number(amount); amount >= 999.5; ++unit) amount /= 1000;
  return Number(amount.toPrecision(3)) + units[unit];
}
const count = amount => scaled(amount, ['', 'k', 'M', 'G', 'T', 'P', 'E']);
const size = bytes => scaled(bytes, [' B', ' kB', ' MB', ' GB', ' TB', ' PB', ' EB']);
const exact = amount => amount.toLocaleString('en');
const counted = (amount, noun) => `${exact(amount)} ${noun}${amount === 1 ? '' : 's'}`;
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const most = (items, of) => items.reduce((best, item) => Math.max(best, of(item)), 0);

function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} m`;
  if (seconds >= 60) return `${Math.floor(seconds / 60)} m ${seconds % 60} s`;
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toPrecision(3))} s`;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

// Sizes a canvas, and has `describe(x, y)` give the text under the pointer.
function painter(canvas, height, describe) {
  canvas.style.height = `${height}px`;
  const width = canvas.clientWidth;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '11px system-ui, sans-serif';
  pen.textBaseline = 'middle';
  const tip = byId('tip');
  canvas.onpointerleave = () => { tip.hidden = true; };
  canvas.onpointermove = event => {
    tip.textContent = describe(event.offsetX, event.offsetY) ?? '';
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 8)}px`;
  };
  const style = getComputedStyle(canvas);
  const colors = {};
  return {pen, width, color: name => (colors[name] ??= style.getPropertyValue(name))};
}

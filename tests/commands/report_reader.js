// Appended to a report, this reads it as a user would, and leaves in its place what went wrong.
const faults = [];
const figures = [...document.querySelectorAll('figure')];
const shownTip = document.getElementById('tip');

// The corners of a line of text as the browser drew it, less the leading.
function cornersOf(line) {
  const {x, y, width, height} = line.getBBox();
  const [top, bottom] = [y + 0.15 * height, y + 0.85 * height];
  const toScreen = line.getScreenCTM();
  return [[x, top], [x + width, top], [x + width, bottom], [x, bottom]].map(
    ([u, v]) => new DOMPoint(u, v).matrixTransform(toScreen));
}

// Whether a side of the rectangle `a` separates it from `b`.
function isApart(a, b) {
  return [1, 3].some(corner => {
    const along = point => point.x * (a[corner].x - a[0].x) + point.y * (a[corner].y - a[0].y);
    return b.every(point => along(point) <= along(a[0])) || b.every(point => along(point) >= along(a[corner]));
  });
}

function checkText(svg) {
  const frame = svg.getBoundingClientRect();
  const lines = [...svg.querySelectorAll('tspan, text:not(:has(tspan))')].filter(line => line.textContent);
  const boxes = lines.map(cornersOf);
  lines.forEach((line, i) => {
    if (boxes[i].some(({x, y}) => x < frame.left || x > frame.right || y < frame.top || y > frame.bottom))
      faults.push(`${line.textContent} is cut off`);
    for (let j = 0; j < i; ++j) {
      if (!isApart(boxes[i], boxes[j]) && !isApart(boxes[j], boxes[i]))
        faults.push(`${lines[j].textContent} overlaps ${line.textContent}`);
    }
  });
  // The labels of one axis, or of one column of boxes, are anchored alike and lie in one line.
  const seen = new Set();
  for (const label of svg.querySelectorAll('text[x]:not([fill="#555"])')) {
    const turned = label.hasAttribute('transform');
    for (const line of ['x', 'y'].map(axis => axis + label.getAttribute(axis))) {
      const key = [label.textContent, label.getAttribute('text-anchor'), turned, line].join('|');
      if (seen.has(key)) faults.push(`${label.textContent} stands twice`);
      seen.add(key);
    }
  }
}

function hoverAt(element, across, down) {
  const box = element.getBoundingClientRect();
  const [clientX, clientY] = [box.left + across * box.width, box.top + down * box.height];
  document.elementFromPoint(clientX, clientY).dispatchEvent(
    new MouseEvent('mousemove', {bubbles: true, clientX, clientY}));
  const shown = shownTip.getBoundingClientRect();
  const {clientWidth, clientHeight} = document.documentElement;
  if (shown.left < 0 || shown.top < 0 || shown.right > clientWidth || shown.bottom > clientHeight)
    faults.push(`the hover text leaves the window: ${shownTip.textContent}`);
  return shownTip.hidden ? '' : shownTip.textContent;
}

// The last shape of each series: with others on top of it or not, and at the window's edge.
function checkHover(svg) {
  for (const title of svg.querySelectorAll('g > path:last-child > title')) {
    const shape = title.parentNode;
    const isBar = /V.*H.*V/.test(shape.getAttribute('d')) && shape.getBBox().height > 20 && shape.getBBox().width > 3;
    for (const down of isBar ? [0.1, 0.5, 0.9] : [0.5]) {
      shape.scrollIntoView({block: down > 0.5 ? 'start' : 'center'});
      if (!hoverAt(shape, 0.5, down).includes(title.textContent))
        faults.push(`hover misses ${title.textContent}`);
    }
  }
  document.dispatchEvent(new Event('scroll'));
  if (!shownTip.hidden) faults.push('the hover text stays on scrolling');
}

function checkSaving() {
  const saved = [];
  window.Blob = function (parts) { saved.push(parts.join('')); };
  URL.createObjectURL = () => '#';
  HTMLAnchorElement.prototype.click = () => {};
  figures.forEach((figure, i) => {
    figure.querySelector('button').click();
    const file = new DOMParser().parseFromString(saved[i], 'image/svg+xml');
    if (file.querySelectorAll('svg *').length !== figure.querySelectorAll('svg *').length)
      faults.push(`${figure.dataset.title} is not saved whole`);
  });
}

if (figures.length === 0) faults.push('there is no figure');
for (const figure of figures) {
  const before = faults.length;
  checkText(figure.querySelector('svg'));
  checkHover(figure.querySelector('svg'));
  if (faults.length > before) faults.push(`in ${figure.dataset.title}`);
}
checkSaving();
if (performance.getEntriesByType('resource').length > 0) faults.push('the page made a request');

const image = document.querySelector('image');
image?.scrollIntoView({block: 'center'});
const cell = image ? hoverAt(image, 7.5 / 40, 2.5 / 40) : '';
document.body.textContent = `faults: ${faults.join(' | ') || 'none'}; cell: ${cell}`;

#pragma once

#include <string_view>

namespace mpitwin::report::assets {

/// Mustache. The content security policy makes the browser refuse any request.
inline constexpr std::string_view page = R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{{title}}</title>
<style>{{{style}}}</style>
</head>
<body>
<h1>{{title}}</h1>
<div class="conclusion {{tone}}">
<p>{{headline}}</p>
<ul>{{#conclusions}}<li>{{.}}</li>{{/conclusions}}</ul>
</div>
<nav>{{#sections}}<a href="#{{id}}">{{title}}</a> {{/sections}}</nav>
{{#sections}}
<section id="{{id}}">
<h2>{{title}}</h2>
{{#paragraphs}}<p>{{.}}</p>{{/paragraphs}}
<div class="figures">
{{#figures}}<figure data-title="{{title}}"{{#wide}} class="wide"{{/wide}}>{{{svg}}}</figure>{{/figures}}
</div>
{{#listings}}
<details{{#open}} open{{/open}}><summary>{{caption}}</summary><table>
<thead><tr>{{#heading}}<th>{{.}}{{/heading}}</thead>
{{#rows}}<tr{{#flagged}} class="flagged"{{/flagged}}>{{#cells}}<td{{#long}} class="long"{{/long}}>{{text}}{{/cells}}
{{/rows}}
</table></details>
{{/listings}}
</section>
{{/sections}}
<script>{{{script}}}</script>
</body>
</html>
)html";

inline constexpr std::string_view style = R"css(
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1160px;
       margin: 0 auto; padding: 8px 20px 60px; overflow-wrap: anywhere }
h1 { font-size: 22px }
h2 { font-size: 18px; margin-top: 36px; border-bottom: 1px solid #ddd }
.conclusion { border-left: 6px solid #777; background: #f5f5f5; padding: 4px 18px }
.conclusion > p { font-size: 19px; font-weight: 600; margin: 10px 0 }
.good { border-color: #0072b2; background: #edf5fa }
.bad { border-color: #d55e00; background: #fcf1e9 }
.unsure { border-color: #e69f00; background: #fdf7e8 }
nav { margin-top: 14px }
nav a { color: #0072b2; margin-right: 14px; display: inline-block }
.figures { display: flex; flex-wrap: wrap; gap: 14px 24px }
figure { margin: 0; position: relative; max-width: 100%; break-inside: avoid }
figure.wide { width: 100%; overflow-x: auto }
figure svg { max-width: 100%; height: auto; display: block }
figure button { position: absolute; top: 0; right: 0; font-size: 12px; opacity: 0; cursor: pointer }
figure:hover button, figure button:focus { opacity: 1 }
details { margin: 10px 0; overflow-x: auto }
summary { cursor: pointer; color: #444 }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums;
        overflow-wrap: break-word }
th, td { padding: 2px 10px; text-align: left; border-bottom: 1px solid #e8e8e8 }
td:not(.long) { white-space: nowrap }
.flagged { background: #fcf1e9; font-weight: 600 }
#tip { position: fixed; pointer-events: none; background: #222; color: #fff; font-size: 13px;
       padding: 3px 8px; border-radius: 3px; box-sizing: border-box; white-space: pre-line;
       width: max-content; max-width: min(460px, 100%); max-height: 100%; overflow: hidden }
@media (hover: none) { figure button { opacity: 1; position: static } }
@media print { nav, figure button { display: none } }
)css";

/// The page reads without it, as in a mail client; it adds saving, and quicker and finer hovering.
inline constexpr std::string_view script = R"js(
const tip = document.body.appendChild(document.createElement('div'));
tip.id = 'tip';
tip.hidden = true;

function heatText(image, event) {
  const {names, levels, cells} = image.heat ??= {
    names: image.dataset.names.split('\n'), levels: image.dataset.levels.split('\n'),
    cells: atob(image.dataset.cells)};
  const box = image.getBoundingClientRect();
  const at = share => Math.max(0, Math.min(names.length - 1, Math.floor(share * names.length)));
  const row = at((event.clientY - box.top) / box.height);
  const column = at((event.clientX - box.left) / box.width);
  return `${names[row]} ${image.dataset.joint} ${names[column]}: ${levels[cells.charCodeAt(row * names.length + column)]}`;
}

// Of each series under the pointer, the text of its nearest point.
function hoverTexts(event) {
  const nearest = new Map();
  for (const hit of [event.target, ...document.elementsFromPoint(event.clientX, event.clientY)]) {
    if (!hit.ownerSVGElement) continue;
    const titled = [hit, hit.parentNode].find(each => each.firstElementChild?.tagName === 'title');
    const text = hit.dataset.cells ? heatText(hit, event) : titled?.firstElementChild.textContent;
    const box = hit.getBoundingClientRect();
    const distance = Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
    const known = nearest.get(hit.parentNode);
    if (!text || known?.distance < distance - 1) continue;
    if (known?.distance < distance + 1) known.texts.push(text);
    else nearest.set(hit.parentNode, {distance, texts: [text]});
  }
  return [...new Set([...nearest.values()].flatMap(each => each.texts))];
}

document.addEventListener('mousemove', event => {
  tip.textContent = hoverTexts(event).join('\n');
  tip.hidden = !tip.textContent;
  const {clientWidth, clientHeight} = document.documentElement;
  const {width, height} = tip.getBoundingClientRect();
  const within = (wanted, most) => Math.max(0, Math.min(wanted, Math.floor(most))) + 'px';
  const above = event.clientY - height - 12;
  tip.style.left = within(event.clientX + 12, clientWidth - width);
  tip.style.top = within(above < 0 ? event.clientY + 20 : above, clientHeight - height);
});
addEventListener('scroll', () => tip.hidden = true, true);
document.documentElement.addEventListener('mouseleave', () => tip.hidden = true);

for (const figure of document.querySelectorAll('figure')) {
  const button = figure.appendChild(document.createElement('button'));
  button.textContent = 'Save as SVG';
  button.onclick = () => {
    const markup = new XMLSerializer().serializeToString(figure.querySelector('svg'));
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([markup], {type: 'image/svg+xml'}));
    link.download = figure.dataset.title.replace(/[^\p{L}\p{N}]+/gu, '_') + '.svg';
    link.click();
  };
}
)js";

}  // namespace mpitwin::report::assets

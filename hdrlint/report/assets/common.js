// The data, and the pieces that every view is built from. The scripts share one module.

const data = JSON.parse(document.getElementById("data").textContent);
const files = data.files;
files.forEach((file, id) => Object.assign(file, { id, includers: [], findings: [] }));
for (const file of files) {
  file.includes = file.edges.map(([id, line, condition]) => (
    { source: file, target: files[id], line, condition }
  ));
  for (const edge of file.includes) edge.target.includers.push(edge);
}
for (const finding of data.findings) files[finding.file].findings.push(finding);
const unitCount = files.filter((file) => file.isUnit).length;

/** Makes an element. Strings become text nodes, so that nothing is ever parsed as markup. */
function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "share") element.style.setProperty("--share", `${100 * value}%`);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const count = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const descending = (items, value) => [...items].sort((a, b) => value(b) - value(a));

function bytes(size) {
  const [unit, scale] = [["GB", 1e9], ["MB", 1e6], ["kB", 1e3]].find(([, s]) => size >= s) ?? [];
  return unit ? `${(size / scale).toFixed(1)} ${unit}` : `${size} B`;
}

function fileLink(file, line) {
  return h("a.path", { href: `#files/${file.id}` }, line ? `${file.name}:${line}` : file.name);
}

function card(title, explanation, ...children) {
  const note = explanation && h("p.muted", {}, explanation);
  return h("div.card", {}, h("h2", {}, title), note, ...children);
}

function figures(pairs) {
  return pairs.map(([value, label]) => h("div", {}, h("dt", {}, label), h("dd", {}, value)));
}

function select(label, options, onchange) {
  const items = options.map(([value, text]) => h("option", { value }, text));
  return h("select", { "aria-label": label, onchange }, items);
}

function searchBox(label, oninput) {
  return h("input", { type: "search", placeholder: label, "aria-label": label, oninput });
}

/** Fills a container a page at a time, which is what keeps a huge project quick. */
function paged(container, items, render, pageSize, wrapper = container) {
  let shown = 0;
  const more = h("button.more", { type: "button", onclick: showPage });
  function showPage() {
    container.append(...items.slice(shown, (shown += pageSize)).map(render));
    more.textContent = `Show more (${count(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
  }
  showPage();
  return h("div", {}, wrapper, more);
}

/** A heading that starts with `>` is of a column of numbers. */
function table(headings, items, cells) {
  if (!items.length) return h("p", {}, "None.");
  const kind = (index) => (headings[index].startsWith(">") ? ".number" : "");
  const head = headings.map((text, i) => h(`th${kind(i)}`, {}, text.replace(">", "")));
  const row = (item) => h("tr", {}, cells(item).map((cell, i) => h(`td${kind(i)}`, {}, cell)));
  const body = h("tbody");
  const whole = h("table.rows", {}, h("thead", {}, h("tr", {}, head)), body);
  return paged(body, items, row, 12, h("div.scroll", {}, whole));
}

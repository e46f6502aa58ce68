// The dependency matrix. Folders are layered so that what a folder needs stands above it; then an
// include to the right of the diagonal is one that runs against the layers.

const MOST_FOLDERS = 40;
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const folderOf = (file, depth) => file.name.split("/").slice(0, -1).slice(0, depth).join("/") || ".";
const innerEdges = files.filter((file) => file.selected)
  .flatMap((file) => file.includes).filter((edge) => edge.target.kind !== "outside");

/** Returns the busiest folders, and a function from two of them to the includes between. */
function dependencies(depth) {
  const pairs = Map.groupBy(innerEdges, (edge) => (
    `${folderOf(edge.source, depth)}\0${folderOf(edge.target, depth)}`
  ));
  const traffic = new Map();
  for (const [pair, edges] of pairs) {
    for (const name of pair.split("\0")) traffic.set(name, (traffic.get(name) ?? 0) + edges.length);
  }
  const names = descending(traffic.keys(), (name) => traffic.get(name));
  return { names, between: (from, to) => pairs.get(`${from}\0${to}`) ?? [] };
}

/** Takes next, each time, the folder that needs least of the rest for how much it is needed. */
function layered(names, between) {
  const rest = new Set([...names].sort());
  const order = [];
  while (rest.size) {
    const score = (name) => {
      const others = [...rest].filter((other) => other !== name);
      const needs = sum(others, (other) => between(name, other).length);
      return needs ? sum(others, (other) => between(other, name).length) / needs : Number.MAX_VALUE;
    };
    const [next] = descending(rest, score);
    order.push(next);
    rest.delete(next);
  }
  return order;
}

function moveFocus(event) {
  const step = ARROWS[event.key];
  const cell = event.target.closest("td");
  if (!step || !cell) return;
  event.preventDefault();
  const rows = event.currentTarget.rows;
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  let next;
  do next = rows[(row += step[0])]?.cells[(column += step[1])];
  while (next && !next.querySelector("button"));
  next?.querySelector("button").focus();
}

function matrix(order, between, onChoose) {
  const most = Math.max(...order.flatMap((a) => order.map((b) => (a === b ? 1 : between(a, b).length))));
  function cell(from, to, side) {
    const edges = between(from, to);
    const label = `${from} includes ${to}: ${count(edges.length)}`;
    return h(`td${["", ".own", ".upward"][side + 1]}`, {}, edges.length && h("button", {
      title: label,
      "aria-label": label,
      share: 0.08 + (0.42 * Math.log1p(edges.length)) / Math.log1p(most),
      onclick: (event) => onChoose(event.target, `${from} → ${to}`, edges),
    }, String(edges.length)));
  }
  const head = order.map((name) => h("th", { scope: "col" }, h("span", {}, name)));
  const rows = order.map((from, row) => h("tr", {},
    h("th", { scope: "row" }, from),
    order.map((to, column) => cell(from, to, Math.sign(column - row)))));
  return h("table.matrix", { onkeydown: moveFocus },
    h("thead", {}, h("tr", {}, h("th"), head)), h("tbody", {}, rows));
}

function foldersView(view) {
  const deepest = files.reduce((most, file) => (
    file.selected ? Math.max(most, file.name.split("/").length - 1) : most
  ), 1);
  const depths = Array.from({ length: deepest }, (_, index) => index + 1);
  const level = select("Folder depth", depths.map((n) => [n, plural(n, "level")]), update);
  level.value = depths.find((depth) => dependencies(depth).names.length >= 8) ?? deepest;
  const status = h("span.muted", { role: "status" });
  const holder = h("div.scroll");
  const detail = h("div");

  function choose(button, title, edges) {
    holder.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
    button.ariaPressed = true;
    const item = (edge) => h("li", {}, fileLink(edge.source, edge.line), " → ", fileLink(edge.target));
    detail.replaceChildren(card(title, plural(edges.length, "include"), paged(h("ul"), edges, item, 25)));
    detail.scrollIntoView({ block: "nearest" });
  }

  function update() {
    const { names, between } = dependencies(Number(level.value));
    const order = layered(names.slice(0, MOST_FOLDERS), between);
    status.textContent = (names.length > order.length ? `The busiest ${order.length} of ` : "")
      + plural(names.length, "folder");
    holder.replaceChildren(matrix(order, between, choose));
    detail.replaceChildren(card("Includes", "Choose a cell to list its includes."));
  }

  view.append(
    h("div.toolbar", {}, level, status,
      h("span.muted.last", {}, "Each row includes its columns. Red cells run against the layers.")),
    h("div.beside", {}, card("Which folder includes which", "", holder), detail));
  update();
}

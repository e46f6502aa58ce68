// The treemap of compiled bytes, and the tables of cuts and headers.

const REMEDIES = {
  "unused-include": "unused",
  "leaked-include": "move to the source",
  "forward-declarable": "forward-declare",
};
const TITLE_HEIGHT = 20;
const MOST_TILES = 120; // of one folder; the rest share a tile that opens like a folder

function costTree(withOutside) {
  const root = { name: data.project, value: 0, children: new Map() };
  function add(parts, leaf) {
    let folder = root;
    root.value += leaf.value;
    for (const part of parts.slice(0, -1)) {
      const name = `${part}/`;
      if (!folder.children.has(name)) {
        folder.children.set(name, { name, value: 0, children: new Map(), parent: folder });
      }
      folder = folder.children.get(name);
      folder.value += leaf.value;
    }
    folder.children.set(leaf, { name: parts.at(-1), ...leaf });
  }
  for (const file of files.filter((each) => each.compiled)) {
    add(file.name.split("/"), { value: file.compiled, sources: file.sources ?? 1, file });
  }
  for (const { name, compiled, sources } of withOutside ? data.outside : []) {
    const short = name.startsWith("/") ? name.split("/").slice(-2).join("/") : name;
    add(["outside the project", short], { value: compiled, sources });
  }
  return root;
}

function tilesOf(folder) {
  const all = descending(folder.children.values(), (child) => child.value);
  if (all.length <= MOST_TILES + 1) return all;
  const rest = all.splice(MOST_TILES);
  const name = `${count(rest.length)} more`;
  const value = sum(rest, (child) => child.value);
  return [...all, { name, value, children: new Map(rest.entries()), parent: folder }];
}

/** Lays items out in rows along the shorter side, each row as near to squares as it can get. */
function* squarify(items, [x, y, width, height]) {
  const scale = (width * height) / sum(items, (item) => item.value);
  for (let start = 0, end = 1; start < items.length; start = end++) {
    const side = Math.min(width, height);
    const thickness = (stop) => (scale * sum(items.slice(start, stop), (item) => item.value)) / side;
    const worst = (stop) => Math.max(...items.slice(start, stop).map((item) => (
      Math.abs(Math.log((item.value * scale) / thickness(stop) ** 2))
    )));
    while (end < items.length && worst(end + 1) <= worst(end)) end++;
    const across = thickness(end);
    const isColumn = width >= height;
    let along = 0;
    for (const item of items.slice(start, end)) {
      const length = (item.value * scale) / across;
      yield [item, isColumn ? [x, y + along, across, length] : [x + along, y, length, across]];
      along += length;
    }
    if (isColumn) [x, width] = [x + across, width - across];
    else [y, height] = [y + across, height - across];
  }
}

function treemap() {
  const map = h("div.treemap");
  const trail = h("span");
  let current = costTree(false);

  function open(folder) {
    current = folder;
    draw();
    trail.lastChild.focus();
  }

  function tile(item, [left, top, width, height]) {
    const reach = item.sources ? `, in ${plural(item.sources, "source")}` : "";
    const label = `${item.file?.name ?? item.name}: ${bytes(item.value)}${reach}`;
    const properties = { title: label, "aria-label": label, share: (item.sources ?? 0) / unitCount };
    const texts = item.children ? [`${item.name} ${bytes(item.value)}`] : [item.name, bytes(item.value)];
    const spans = texts.slice(0, width > 36 ? height / 17 : 0).map((text) => h("span", {}, text));
    let element;
    if (item.children) element = h("button.tile.group", { ...properties, onclick: () => open(item) });
    else if (item.file) element = h("button.tile", { ...properties, onclick: () => showFile(item.file) });
    else element = h("div.tile", { ...properties, role: "img" });
    element.append(...spans);
    for (const [side, pixels] of Object.entries({ left, top, width, height })) {
      element.style[side] = `${pixels}px`;
    }
    return element;
  }

  function fill(folder, area) {
    for (const [item, box] of squarify(tilesOf(folder), area)) {
      const [x, y, width, height] = box;
      map.append(tile(item, box));
      if (item.children && width > 50 && height > 2 * TITLE_HEIGHT) {
        fill(item, [x + 3, y + TITLE_HEIGHT, width - 6, height - TITLE_HEIGHT - 3]);
      }
    }
  }

  function draw() {
    map.replaceChildren();
    trail.replaceChildren();
    if (map.clientWidth) fill(current, [0, 0, map.clientWidth, map.clientHeight]);
    for (let folder = current; folder; folder = folder.parent) {
      trail.prepend(" ", h("button", { onclick: open.bind(null, folder) }, folder.name));
    }
  }

  function setOutside(event) {
    current = costTree(event.target.checked);
    draw();
  }

  const outside = data.outside.length && h("label", {},
    h("input", { type: "checkbox", onchange: setOutside }),
    ` Add the ${bytes(sum(data.outside, (header) => header.compiled))} from outside the project`);
  new ResizeObserver(draw).observe(map);
  const legend = h("span.muted.last", {}, "read by one source", h("span.legend"), "by all");
  const explanation = "Each file's own code, times the sources that read it. Choose a folder to open it.";
  return card("Where the compiled bytes come from", [explanation, ...data.notes].join(" "),
    h("div.toolbar", {}, trail, outside, legend), map);
}

function bar(size, largest) {
  return h("span.bar", { share: size / largest }, bytes(size));
}

function cutsCard() {
  const list = h("div");
  const onlyFixes = h("input", { type: "checkbox", onchange: update });
  function update() {
    const cuts = data.cuts.filter((cut) => cut.remedy || !onlyFixes.checked);
    list.replaceChildren(table([">Saves", ">Share", ">Sources", "Line", "Includes", "Fix"], cuts, (cut) => [
      bar(cut.saving, cuts[0].saving), percent(cut.saving, data.total), count(cut.sources),
      fileLink(files[cut.file], cut.line), h("code", {}, cut.header),
      cut.remedy && h("span.badge.safe", {}, REMEDIES[cut.remedy]),
    ]));
  }
  update();
  return card("Cuts", "What deleting one line saves: only what arrives by no other route.",
    h("p", {}, h("label", {}, onlyFixes, " Only those that a fix can make")), list);
}

function costView(view) {
  const total = (file) => file.size * file.sources;
  const headers = descending(files.filter((file) => file.sources), total);
  view.append(treemap(), cutsCard(), h("div.halves", {},
    card("Heaviest headers", "With all that each pulls in, and the part of the build that it redoes.",
      table([">Total", ">Sources", ">Rebuilds", "Header"], headers, (file) => [
        bar(total(file), total(headers[0])), count(file.sources),
        percent(file.rebuild, data.total), fileLink(file),
      ])),
    card("Candidates for a precompiled header", "What each saves beyond those above it.",
      table([">Saves", ">Sources", "Header"], data.precompiled, ([header, sources, saving]) => [
        bytes(saving), count(sources), h("code", {}, header),
      ]))));
}

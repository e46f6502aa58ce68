// The treemap of compiled bytes.

const TITLE_HEIGHT = 20;
const LINE_HEIGHT = 17;
const MOST_TILES = 120; // of one folder; the rest share a tile that opens like a folder

const outsideHeaders = cost.headers.filter((header) => !header.in_project && header.compiled);

/** Returns each file's own bytes over the whole build. A source may be included as well. */
function leaves(withOutside) {
  const inside = [
    ...cost.sources.map(({ path, own_size }) => ({ path, compiled: own_size, sources: 1 })),
    ...cost.headers.filter((header) => header.in_project),
  ].filter((row) => row.compiled);
  const own = [...Map.groupBy(inside, (row) => row.path)].map(([path, rows]) => ({
    path,
    parts: path.split("/"),
    value: sum(rows, (row) => row.compiled),
    sources: sum(rows, (row) => row.sources),
  }));
  const outside = outsideHeaders.map(({ path, compiled, sources }) => ({
    path,
    parts: ["outside the project", path.split("/").slice(-2).join("/")],
    value: compiled,
    sources,
  }));
  return withOutside ? [...own, ...outside] : own;
}

/** Returns the folders by the paths that addresses hold. The root's is empty. */
function costFolders(withOutside) {
  const folders = new Map();
  function group(name, path, children) {
    const ranked = descending(children, (child) => child.value);
    if (ranked.length > MOST_TILES + 1) {
      const rest = ranked.splice(MOST_TILES);
      ranked.push(group(`${count(rest.length)} more`, `${path}…`, rest));
    }
    const folder = { name, path, children: ranked, value: sum(ranked, (child) => child.value) };
    for (const child of ranked) child.parent = folder;
    folders.set(path, folder);
    return folder;
  }
  function contents(path, all, depth) {
    const byFolder = Map.groupBy(all, ({ parts }) =>
      depth + 1 < parts.length ? `${parts[depth]}/` : "",
    );
    return [...byFolder].flatMap(([name, some]) =>
      name
        ? group(name, path + name, contents(path + name, some, depth + 1))
        : some.map((leaf) => ({ ...leaf, name: leaf.parts.at(-1) })),
    );
  }
  group(data.project, "", contents("", leaves(withOutside), 0));
  return folders;
}

/** A folder's tile and its step of the trail share a key, so that they pass the focus on. */
const opens = ({ path }) => ({
  "data-key": `tile ${path}`,
  onclick: () => choose({ folder: path }),
});

function tile(item, [left, top, width, height]) {
  const { name, path, children, sources = 0 } = item;
  const size = bytes(item.value);
  const label = children ? `${name}: ${size}` : `${path}: ${size}, in ${plural(sources, "source")}`;
  const properties = { title: label, "aria-label": label, share: sources / cost.sources.length };
  const lines = (children ? [`${name} ${size}`] : [name, size])
    .slice(0, width > 36 ? height / LINE_HEIGHT : 0)
    .map((text) => h("span", text));
  const showFile = {
    "data-key": `tile ${path}`,
    onclick: () => location.assign(fileAddress(path)),
  };
  let element;
  if (children) element = h("button.tile.group", { ...properties, ...opens(item) }, lines);
  else if (filesByName.has(path)) element = h("button.tile", { ...properties, ...showFile }, lines);
  else element = h("div.tile", { ...properties, role: "img" }, lines);
  for (const [side, pixels] of Object.entries({ left, top, width, height })) {
    element.style[side] = `${pixels}px`;
  }
  return element;
}

function* tiles(folder, area) {
  for (const [item, box] of squarify(folder.children, area)) {
    const [x, y, width, height] = box;
    yield tile(item, box);
    if (item.children && width > 50 && height > 2 * TITLE_HEIGHT) {
      yield* tiles(item, [x + 3, y + TITLE_HEIGHT, width - 6, height - TITLE_HEIGHT - 3]);
    }
  }
}

function trailTo(folder) {
  return folder ? [...trailTo(folder.parent), h("button", opens(folder), folder.name)] : [];
}

/** Returns the treemap's card, and the function that draws it for the options of an address. */
function treemapCard() {
  const map = h("div.treemap", { role: "group", "aria-label": "Treemap" });
  const trail = h("span.trail");
  const outside = checkbox("outside");
  let folder;
  let drawnWidth;

  function drawTiles() {
    drawnWidth = map.clientWidth;
    fill(map, oneTabStop(h("div", [...tiles(folder, [0, 0, drawnWidth, map.clientHeight])])));
  }

  function draw(options) {
    outside.checked = options.outside;
    const folders = costFolders(outside.checked);
    folder = folders.get(options.folder) ?? folders.get("");
    fill(trail, trailTo(folder));
    drawTiles();
  }

  new ResizeObserver(() => {
    if (map.clientWidth && map.clientWidth !== drawnWidth) keepingFocus(drawTiles);
  }).observe(map);
  const outsideSize = bytes(sum(outsideHeaders, (header) => header.compiled));
  const explanation =
    "Each file's own code, times the sources that read it. Choose a folder to open it.";
  const element = card(
    "Where the compiled bytes come from",
    [explanation, ...cost.notes].join(" "),
    h(
      "div.toolbar",
      trail,
      outsideHeaders.length &&
        h("label", outside, ` Add the ${outsideSize} from outside the project`),
      h("span.muted.last", "read by one source", h("span.legend"), "by all"),
    ),
    map,
  );
  return [element, draw];
}

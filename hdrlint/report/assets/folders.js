// The view of the folders: a dependency matrix, and the cycles. What a folder needs stands above
// it, so an include to the right of the diagonal is one that runs against the layers.

const ENOUGH_FOLDERS = 8; // for the depth that is shown first

const folderOf = (file, depth) =>
  `${file.name.split("/").slice(0, -1).slice(0, depth).join("/") || "."}/`;
const stepsOf = (cycle) => cycle.map((from, index) => [from, cycle[(index + 1) % cycle.length]]);

/** Returns the function from two folders to the includes between them. */
function includesAt(depth) {
  const edges = files
    .filter((file) => file.is_drawn)
    .flatMap((file) => file.includes)
    .filter((edge) => edge.target.kind !== "outside");
  const pairs = Map.groupBy(
    edges,
    (edge) => `${folderOf(edge.source, depth)}\0${folderOf(edge.target, depth)}`,
  );
  return (from, to) => pairs.get(`${from}\0${to}`) ?? [];
}

function matrix(layers, between, options, onChoose) {
  const most = Math.max(
    ...layers.flatMap((a) => layers.map((b) => (a === b ? 1 : between(a, b).length))),
  );
  function cell(from, to, side) {
    const number = between(from, to).length;
    const label = `${from} includes ${to}: ${count(number)}`;
    const isChosen = from === options.from && to === options.to;
    return h(
      `td${["", ".own", ".upward"][side + 1]}`,
      number &&
        h(
          "button",
          {
            title: label,
            "aria-label": label,
            "aria-pressed": isChosen,
            "data-key": label,
            share: 0.08 + (0.42 * Math.log1p(number)) / Math.log1p(most),
            onclick: () => onChoose(isChosen ? { from: "", to: "" } : { from, to }),
          },
          String(number),
        ),
    );
  }
  const head = layers.map((name) => h("th", { scope: "col" }, h("span", name)));
  const rows = layers.map((from, row) =>
    h(
      "tr",
      h("th", { scope: "row" }, h("span", wrappable(from))),
      layers.map((to, column) => cell(from, to, Math.sign(column - row))),
    ),
  );
  const whole = h("table.matrix", h("thead", h("tr", h("th"), head)), h("tbody", rows));
  return oneTabStop(whole, (button) => button.parentElement.cellIndex);
}

function includeLines(list, edges, pageSize) {
  const item = ({ source, target, line }) =>
    h("li", lineLink(source.name, line), " → ", fileLink(target.name));
  return pagedList(list, "ul", edges, item, pageSize);
}

function cycleCard(cycle, between) {
  const steps = stepsOf(cycle).map(([from, to]) => [
    h("h3", `${from} → ${to} `, h("span.muted", plural(between(from, to).length, "include"))),
    includeLines(from + to, between(from, to), 3),
  ]);
  return h(
    "article.card.cycle",
    h("h2", h("span.badge.error", "cycle"), [...cycle, cycle[0]].join(" → ")),
    steps,
  );
}

/** Shows the includes of the chosen cell and the cycles through it, or else all the cycles. */
function folderDetail(cycles, between, { from, to }) {
  const cards = (some) => pagedList("cycles", "div", some, (cycle) => cycleCard(cycle, between), 5);
  const edges = between(from, to);
  if (!edges.length) {
    return cycles.length ? cards(cycles) : card("No cycles", "Choose a cell to list its includes.");
  }
  return [
    card(`${from} → ${to}`, plural(edges.length, "include"), includeLines("includes", edges, 25)),
    cards(cycles.filter((cycle) => stepsOf(cycle).some(([a, b]) => a === from && b === to))),
  ];
}

function foldersView(view) {
  const depths = data.levels.map(({ cycles }, index) => [
    index + 1,
    `${plural(index + 1, "level")}, ${plural(cycles.length, "cycle")}`,
  ]);
  const firstDepth =
    data.levels.findIndex((level) => level.count >= ENOUGH_FOLDERS) + 1 || depths.length;
  const menu = select("Folder depth", "depth");
  const status = h("span.muted", { role: "status" });
  const holder = h("div.scroll");
  const detail = h("div");
  fill(
    view,
    h(
      "div.toolbar",
      menu,
      status,
      h("span.muted.last", "Each row includes its columns. A red cell closes a cycle."),
    ),
    h("div.beside", card("Which folder includes which", "", holder), detail),
  );

  function chooseCell(cell) {
    choose(cell);
    if (cell.from) reveal(detail);
  }

  return ({ options }) => {
    const depth = depths.find(([number]) => String(number) === options.depth)?.[0] ?? firstDepth;
    const { count: total, layers, cycles } = data.levels[depth - 1];
    const between = includesAt(depth);
    setChoices(menu, depths, depth);
    fill(
      status,
      total > layers.length && `The busiest ${layers.length} of `,
      plural(total, "folder"),
    );
    fill(
      holder,
      total ? matrix(layers, between, options, chooseCell) : "No file includes another.",
    );
    fill(detail, folderDetail(cycles, between, options));
    return options.from && detail;
  };
}

// The plan of `hdrlint slim`.

function planTable(list, heading, rows) {
  const largest = descending(rows, (row) => row.saving)[0]?.saving;
  const edit = ({ path, line, description, reason }) =>
    h("div", lineLink(path, line), " ", withCode(description), reason && h("p.muted", withCode(reason)));
  return table(list, [">Saves", ">Share", heading], rows, (row) => [
    bar(row.saving, largest),
    percent(row.saving, slim.before, tenths),
    [
      row.edits.map(edit),
      row.additions > 0 && h("div.muted", `adds ${plural(row.additions, "include")} to other files`),
    ],
  ]);
}

function planCard() {
  const { before, after, steps, advice, held_back } = slim;
  const lists = [
    ["steps", "Step", steps],
    ["advice", "Advice, for a person", advice],
    ["held", "Held back, as not shown to be safe", held_back],
  ].filter(([, , rows]) => rows.length);
  const result = steps.length
    ? `${plural(steps.length, "step")} would take the build from ${bytes(before)} to ` +
      `${bytes(after)}, in typical sizes. \`hdrlint slim --fix\` takes them.`
    : "No step makes the build smaller.";
  const tables = h("div");
  const draw = () => fill(tables, ...lists.map((list) => planTable(...list)));
  return [card("A smaller build", result, tables), draw];
}

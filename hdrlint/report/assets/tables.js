// Tables of sizes.

const TABLE_ROWS = 12;

/** A heading that starts with `>` is of a column of numbers. */
function table(list, headings, items, cells) {
  if (!items.length) return h("p", "None.");
  const columns = headings.map((heading) => ({
    label: heading.replace(">", ""),
    kind: heading.startsWith(">") ? "number" : "text",
  }));
  const head = h(
    "tr",
    columns.map(({ label, kind }) => h(`th.${kind}`, label)),
  );
  const row = (item) =>
    h(
      "tr",
      cells(item).map((cell, index) =>
        h(`td.${columns[index].kind}`, { "data-label": columns[index].label }, cell),
      ),
    );
  const body = h("tbody");
  return [h("table.rows", h("thead", head), body), paged(list, body, items, row, TABLE_ROWS)];
}

function bar(size, largest) {
  return h("span.bar", { share: size / (largest || 1) }, bytes(size));
}

// The view of the findings: the run's notes, the filters and the list.

function notesCard() {
  return (
    (data.errors.length || data.notes.length) &&
    h(
      "ul.card.notes",
      { "aria-label": "Notes" },
      data.errors.map((text) => h("li.error", "Not checked: ", withCode(text))),
      data.notes.map((text) => h("li", withCode(text))),
    )
  );
}

function nothingFound(options) {
  if (!findings.length) return card("No findings", "No rule found anything.");
  if (options.status === "new" && !findings.some(isNew)) {
    return card("No new findings", "The baseline accepts them all.");
  }
  return card("No finding matches", "", h("a", { href: "#findings" }, "Clear the filters"));
}

function findingsView(view) {
  const [toolbar, drawToolbar] = filterBar();
  const [facets, list] = [h("div"), h("div")];
  fill(view, notesCard(), toolbar, h("div.sidebar", facets, list));

  return (address) => {
    const options = { status: "new", ...address.options };
    const { found, mentions } = search(options);
    const shown = narrow(found, options);
    drawToolbar(options, found, shown.length, narrow(mentions, options).length);
    fill(facets, facetCards(found, options));
    if (shown.length) fill(list, pagedList("findings", "div", shown, findingCard, 40));
    else fill(list, nothingFound(options));
  };
}

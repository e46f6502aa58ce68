// One file: its cost, its includes, its includers and its findings.

function showFile(file) {
  location.hash = `files/${file.id}`;
}

function edgeList(title, edges, link) {
  const item = (edge) => h("li", {}, link(edge),
    edge.condition && h("code.condition", {}, ` if ${edge.condition}`));
  return card(`${title} (${count(edges.length)})`, "", paged(h("ul"), edges, item, 30));
}

function fileDetail(file) {
  const facts = [
    file.size && [bytes(file.size), "with all that it pulls in"],
    file.sources && [count(file.sources), "sources reach it"],
    file.sources && [percent(file.rebuild, data.total), "of the build is redone when it changes"],
    [count(file.findings.length), "findings"],
  ];
  const kind = file.kind === "outside" ? "outside the project" : file.kind;
  return [
    card(file.name, kind, h("dl.figures", {}, figures(facts.filter(Boolean)))),
    h("div.halves", {},
      edgeList("Includes", file.includes, (edge) => fileLink(edge.target)),
      edgeList("Included by", file.includers, (edge) => fileLink(edge.source, edge.line))),
    paged(h("div"), file.findings, findingCard, 20),
  ];
}

/** Returns the function that shows the file of an address. */
function filesView(view) {
  const ranked = descending(files, (file) => (file.selected ? file.includers.length : -1));
  const search = searchBox("Find a file", update);
  const list = h("div");
  const detail = h("div.detail", { tabindex: -1 });

  function update() {
    const text = search.value.toLowerCase();
    const shown = ranked.filter((file) => file.name.toLowerCase().includes(text));
    list.replaceChildren(paged(h("ul"), shown, (file) => h("li", {}, fileLink(file)), 25));
  }

  view.append(h("div.sidebar", {},
    card("Files", "The most included come first.", h("p", {}, search), list), detail));
  update();
  return (id) => {
    const file = files[id] ?? ranked[0];
    detail.replaceChildren(...(file ? fileDetail(file) : []));
    if (id) {
      detail.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
  };
}

// The view of one file: its cost, its includes, its includers and its findings.

function edgeCard(list, title, edges, link) {
  const item = (edge) =>
    h("li", link(edge), edge.condition && h("code.condition", ` if ${edge.condition}`));
  return card(`${title} (${count(edges.length)})`, "", pagedList(list, "ul", edges, item, 30));
}

function fileFigures(file) {
  const [header, source] = [cost.headers, cost.sources].map((rows) =>
    rows.find((row) => row.path === file.name),
  );
  const size = (header ?? source)?.size;
  const [fresh, accepted] = [isNew, isAccepted].map((test) => file.findings.filter(test).length);
  return figures([
    size && [bytes(size), "with all that it pulls in"],
    header && [
      count(header.sources),
      nounFor(header.sources, "source reaches it", "sources reach it"),
    ],
    header && [percent(header.rebuild, cost.total), "of the build is redone when it changes"],
    (file.is_checked || fresh) && [
      count(fresh),
      nounFor(fresh, accepted ? "new finding" : "finding"),
    ],
    accepted && [count(accepted), "in the baseline"],
  ]);
}

function fileDetail(file) {
  const kind = file.kind === "outside" ? "outside the project" : file.kind;
  return [
    card(file.name, kind, h("dl.figures", fileFigures(file))),
    h(
      "div.halves",
      edgeCard("includes", "Includes", file.includes, ({ target }) => fileLink(target.name)),
      edgeCard("includers", "Included by", file.includers, ({ source, line }) =>
        lineLink(source.name, line),
      ),
    ),
    pagedList("findings", "div", descending(file.findings, isNew), findingCard, 20),
  ];
}

function filesView(view) {
  const ranked = descending(files, (file) => (file.is_checked ? file.includers.length : -1));
  const text = searchBox("Find a file");
  const list = h("div");
  const detail = h("div");
  fill(
    view,
    h("div.sidebar", card("Files", "The most included come first.", h("p", text), list), detail),
  );

  return ({ subject, options }) => {
    text.value = options.text ?? "";
    const chosen = subject ? filesByName.get(subject) : ranked[0];
    const wanted = searchable(text.value);
    const shown = ranked.filter((file) => searchable(file.name).includes(wanted));
    const item = (file) =>
      h(
        "li",
        h(
          "a.path",
          {
            href: addressOf({ view: "files", subject: file.name, options: { text: text.value } }),
            "aria-current": file === chosen,
          },
          file.name,
        ),
      );
    fill(list, shown.length ? pagedList("files", "ul", shown, item, 25) : "No file matches.");
    fill(
      detail,
      chosen ? fileDetail(chosen) : subject && card(subject, "This report has no such file."),
    );
    return subject && detail;
  };
}

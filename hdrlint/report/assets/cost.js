// The view of the cost: the treemap, the plan of `hdrlint slim`, and the tables of `hdrlint cost`.

function headersTable() {
  const headers = cost.headers.filter((header) => header.is_actionable);
  const total = (header) => header.size * header.sources;
  const headings = [">Total", ">Each", ">Own", ">Sources", ">Rebuilds", "Header"];
  return table("headers", headings, headers, (header) => [
    bar(total(header), total(headers[0])),
    bytes(header.size),
    bytes(header.own_size),
    count(header.sources),
    percent(header.rebuild, cost.total),
    fileLink(header.path),
  ]);
}

function cutsTable(onlyFixable) {
  const cuts = cost.cuts.filter((cut) => cut.remedy || !onlyFixable);
  return table("cuts", [">Saves", ">Share", ">Sources", "Line", "Includes", "Fix"], cuts, (cut) => [
    bar(cut.saving, cuts[0].saving),
    percent(cut.saving, cost.total, tenths),
    count(cut.sources),
    lineLink(cut.path, cut.line),
    h("code", cut.header),
    cut.remedy && h("span.badge.safe", cost.remedies[cut.remedy]),
  ]);
}

function precompiledTable() {
  return table("precompiled", [">Saves", ">Sources", "Header"], cost.precompiled, (candidate) => [
    bytes(candidate.saving),
    count(candidate.sources),
    h("code", candidate.header),
  ]);
}

function sourcesTable() {
  return table("sources", [">Size", ">Own", ">Headers", "Source"], cost.sources, (source) => [
    bar(source.size, cost.sources[0].size),
    bytes(source.own_size),
    count(source.headers),
    fileLink(source.path),
  ]);
}

function costView(view) {
  const [treemap, drawTreemap] = treemapCard();
  const fixable = checkbox("fixable");
  const [headers, cuts, precompiled, sources] = [h("div"), h("div"), h("div"), h("div")];
  const [plan, drawPlan] = planCard();
  fill(
    view,
    treemap,
    plan,
    card(
      "Heaviest headers",
      "Each with all that it pulls in, times the sources that reach it.",
      headers,
    ),
    card(
      "Cuts",
      "What deleting one line saves: only what arrives by no other route.",
      h("p", h("label", fixable, " Only those that a fix can make")),
      cuts,
    ),
    h(
      "div.halves",
      card(
        "Candidates for a precompiled header",
        "What each saves beyond those above it.",
        precompiled,
      ),
      card("Largest sources", "Each with all that it pulls in.", sources),
    ),
  );

  return ({ options }) => {
    fixable.checked = options.fixable;
    fill(headers, headersTable());
    fill(cuts, cutsTable(fixable.checked));
    fill(precompiled, precompiledTable());
    fill(sources, sourcesTable());
    drawPlan();
    drawTreemap(options);
  };
}

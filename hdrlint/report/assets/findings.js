// The findings, with their source, filtered by rule, severity, fix and text.

function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

function excerpt(finding) {
  const [start, end] = finding.columns;
  return h("pre", {}, finding.source.map((text, index) => {
    const place = { "data-line": finding.first + index };
    if (finding.first + index !== finding.line) return h("span", place, text);
    const part = (from, to) => [...text].slice(from, to).join(""); // columns count code points
    return h("span.here", place, part(0, start), h("mark", {}, part(start, end)), part(end));
  }));
}

function findingCard(finding) {
  const remark = (label, style, text) => text && h("p", {}, h(`b.${style}`, {}, `${label}: `), text);
  const fix = finding.reason ? `${finding.fix} (${finding.reason})` : finding.fix;
  const badge = { title: `${finding.severity}: ${data.rules[finding.rule]}` };
  return h("article.card.finding", {},
    h(`span.badge.${finding.severity}`, badge, finding.rule),
    fileLink(files[finding.file], finding.line),
    h("h3", {}, withCode(finding.message)),
    excerpt(finding),
    remark("Route", "muted", finding.route),
    remark("Help", "muted", finding.help),
    remark(finding.reason ? "Unsafe fix" : "Fix", finding.safety, fix));
}

function findingsView(view) {
  let rule = "";
  const search = searchBox("Filter by file or message", update);
  const severity = select("Severity",
    [["", "Any severity"], ["error", "Errors"], ["warning", "Warnings"]], update);
  const safety = select("Fix",
    [["", "Any fix"], ["safe", "Safe fix"], ["unsafe", "Unsafe fix"], ["none", "No fix"]], update);
  const status = h("span.muted", { role: "status" });
  const list = h("div");

  const groups = descending(Map.groupBy(data.findings, (f) => f.rule), ([, all]) => all.length);
  const choices = groups.map(([name, all]) => h("button.choice", {
    type: "button",
    value: name,
    title: data.rules[name],
    share: all.length / groups[0][1].length,
    onclick: () => { rule = rule === name ? "" : name; update(); },
  }, h("span", {}, name), h("span", {}, count(all.length))));

  function update() {
    const text = search.value.toLowerCase();
    const shown = data.findings.filter((f) => (!rule || f.rule === rule)
      && (!severity.value || f.severity === severity.value)
      && (!safety.value || f.safety === safety.value)
      && `${files[f.file].name} ${f.message}`.toLowerCase().includes(text));
    for (const choice of choices) choice.ariaPressed = choice.value === rule;
    status.textContent = plural(shown.length, "finding");
    list.replaceChildren(paged(h("div"), shown, findingCard, 40));
  }

  view.append(h("div.sidebar", {},
    card("Rules", choices.length ? "" : "No rule found anything.", choices),
    h("div", {}, h("div.toolbar", {}, search, severity, safety, status), list)));
  update();
}

// One finding, with its source, its route and its fix.

const ruleSummary = (rule) => data.rules[rule].replaceAll("`", "");

function excerpt({ line, above, parts: [before, marked, after], below }) {
  const lines = [...above, [before, h("mark", marked), after], ...below];
  return h(
    "pre",
    lines.map((text, index) => {
      const number = line - above.length + index;
      return h(number === line ? "span.here" : "span", { "data-line": number }, h("span", text));
    }),
  );
}

function findingCard(finding) {
  const { file, line, rule, severity } = finding;
  const remark = (label, text) => h("p", { "data-label": label }, h("b", `${label}: `), text);
  const route = finding.route.map(([number, step], index) => [
    index && " → ",
    fileLink(files[number].name, step),
  ]);
  return h(
    "article.card.finding",
    h(`span.badge.${severity}`, { title: `${severity}: ${ruleSummary(rule)}` }, rule),
    isAccepted(finding) && h("span.badge.muted", "accepted"),
    lineLink(file.name, line),
    h("h3", withCode(finding.message)),
    excerpt(finding),
    route.length && remark("route", route),
    finding.advice.map(([label, text]) => remark(label, withCode(text))),
  );
}

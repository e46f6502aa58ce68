// The records that page_data.py wrote, joined up. The scripts share one module.

const data = JSON.parse(document.getElementById("data").textContent);
const { files, findings, cost, slim } = data;
const filesByName = new Map(files.map((file) => [file.name, file]));

for (const file of files) Object.assign(file, { includers: [], findings: [] });
for (const file of files) {
  file.includes = file.edges.map(([number, line, condition]) => ({
    source: file,
    target: files[number],
    line,
    condition,
  }));
  for (const edge of file.includes) edge.target.includers.push(edge);
}
for (const finding of findings) {
  finding.file = files[finding.file];
  finding.file.findings.push(finding);
}

const isNew = (finding) => finding.status === "new";
const isAccepted = (finding) => finding.status === "accepted";
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const descending = (items, value) => [...items].sort((a, b) => value(b) - value(a));

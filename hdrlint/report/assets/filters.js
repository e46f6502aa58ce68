// Which findings the options of an address leave.

/** The options that pick findings by one value, and how to get it from a finding. */
const FACETS = {
  status: (finding) => finding.status,
  rule: (finding) => finding.rule,
  file: (finding) => finding.file.name,
  severity: (finding) => finding.severity,
  fix: (finding) => finding.safety,
};

const searchable = (text) => text.replaceAll("`", "").trim().toLowerCase();

/** Returns the checked files that a text is the path of, or else the end of the path of. */
function filesNamed(text) {
  const ending = files.filter(
    (file) => file.is_checked && `/${searchable(file.name)}`.endsWith(`/${text}`),
  );
  const whole = ending.filter((file) => searchable(file.name) === text);
  return new Set(whole.length ? whole : ending);
}

/** A file's name finds the findings in it, and not the many whose messages mention it. */
function search(options) {
  const text = searchable(options.text ?? "");
  const found = findings.filter((f) => searchable(`${f.file.name} ${f.message}`).includes(text));
  const named = filesNamed(text);
  if (!named.size) return { found, mentions: [] };
  const mentions = found.filter((finding) => !named.has(finding.file));
  return { found: options.mentions ? found : found.filter((f) => named.has(f.file)), mentions };
}

function narrow(some, options) {
  const chosen = Object.entries(FACETS).filter(([name]) => options[name]);
  return some.filter((f) => chosen.every(([name, valueOf]) => valueOf(f) === options[name]));
}

/** Counts what each value of a facet would leave, with the other options as they are. */
function tally(some, options, facet) {
  const groups = Map.groupBy(narrow(some, { ...options, [facet]: "" }), FACETS[facet]);
  return new Map([...groups].map(([value, group]) => [value, group.length]));
}

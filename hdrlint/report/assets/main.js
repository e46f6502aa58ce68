// The masthead, and the way from an address to a view. A view is built when it is first shown.

const VIEWS = new Map(Object.entries(
  { findings: findingsView, cost: costView, folders: foldersView, files: filesView },
));
const built = new Map();

function route() {
  const [wanted, argument] = location.hash.slice(1).split("/");
  const current = VIEWS.has(wanted) ? wanted : data.findings.length ? "findings" : "cost";
  for (const [name, build] of VIEWS) {
    const view = document.getElementById(`${name}-view`);
    view.hidden = name !== current;
    document.querySelector(`nav a[href="#${name}"]`).ariaCurrent = view.hidden ? null : "page";
    if (!view.hidden && !built.has(name)) built.set(name, build(view));
  }
  built.get(current)?.(argument);
}

function switchTheme() {
  const settings = document.documentElement.dataset;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  settings.theme = (settings.theme ?? preferred) === "dark" ? "light" : "dark";
}

function focusSearch(event) {
  const search = document.querySelector("section:not([hidden]) input[type=search]");
  if (event.key === "/" && search && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
}

const findingsWith = (key, value) => count(data.findings.filter((f) => f[key] === value).length);
document.title = `${data.project} · hdrlint`;
document.getElementById("project").textContent = data.project;
document.getElementById("byline").textContent = `header report by hdrlint ${data.version}`;
document.getElementById("figures").append(...figures([
  [count(data.checked), "files checked"],
  [findingsWith("severity", "error"), "errors"],
  [findingsWith("severity", "warning"), "warnings"],
  [findingsWith("safety", "safe"), "with a safe fix"],
  [bytes(data.total), `compiled, in ${plural(unitCount, "source")}`],
]));
document.getElementById("theme").addEventListener("click", switchTheme);
addEventListener("keydown", focusSearch);
addEventListener("hashchange", route);
route();

// What stands above every view: the project's figures, and the switch of the theme.

const THEME_KEY = "hdrlint-theme";

/** A sandboxed page has no storage, and then the theme lasts for one visit. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  const settings = document.documentElement.dataset;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  settings.theme = (settings.theme ?? preferred) === "dark" ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, settings.theme));
}

function projectFigures() {
  const newWith = (key, value) => findings.filter((f) => isNew(f) && f[key] === value).length;
  const accepted = findings.filter(isAccepted).length;
  const severity = (name) => {
    const number = newWith("severity", name);
    return [count(number), nounFor(number, accepted ? `new ${name}` : name)];
  };
  return figures([
    [count(data.checked), `${nounFor(data.checked, "file")} checked`],
    severity("error"),
    severity("warning"),
    [count(newWith("safety", "safe")), "with a safe fix"],
    accepted && [count(accepted), "in the baseline"],
    [bytes(cost.total), `compiled, in ${plural(cost.sources.length, "source")}`],
  ]);
}

function drawMasthead() {
  const theme = withStorage((storage) => storage.getItem(THEME_KEY));
  if (theme) document.documentElement.dataset.theme = theme;
  document.getElementById("theme").addEventListener("click", switchTheme);
  document.title = `${data.project} · hdrlint`;
  fill(document.getElementById("project"), data.project);
  fill(document.getElementById("byline"), `header report by hdrlint ${data.version}`);
  fill(document.getElementById("figures"), projectFigures());
}

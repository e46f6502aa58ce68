// The way from an address to a view.
//
// A view is a function that fills its section, when that is first shown. It returns the function
// that draws an address, which in turn may return the element that the address points at.

const VIEWS = new Map(
  Object.entries({
    findings: findingsView,
    cost: costView,
    folders: foldersView,
    files: filesView,
  }),
);
const FIRST_VIEW = findings.length || data.notes.length || data.errors.length ? "findings" : "cost";
const drawers = new Map();

const sectionOf = (view) => document.getElementById(`${view}-view`);
const tabOf = (view) => document.querySelector(`nav a[href^="#${view}"]`);

function show() {
  const address = readAddress();
  if (!VIEWS.has(address.view)) address.view = FIRST_VIEW;
  const { view } = address;
  const isFirstVisit = arrive(address);
  for (const other of VIEWS.keys()) {
    sectionOf(other).hidden = other !== view;
    tabOf(other).ariaCurrent = other === view ? "page" : null;
  }
  tabOf(view).href = addressOf(address); // to come back to the view as it was left
  if (!drawers.has(view)) drawers.set(view, VIEWS.get(view)(sectionOf(view)));
  const target = keepingFocus(() => drawers.get(view)(address));
  if (isFirstVisit) startAt(target); // on a later one, the browser scrolls to where the reader was
}

function startAt(target) {
  scrollTo(0, 0);
  if (!target) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  reveal(target);
}

drawMasthead();
addEventListener("keydown", focusSearch);
addEventListener("popstate", show);
addEventListener("choose", show);
show();

// Where the focus goes.

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/**
 * Makes all the buttons in an element one stop for Tab. The arrow keys move among them, in order;
 * up and down keep to the column that `columnOf` gives.
 */
function oneTabStop(element, columnOf = () => 0) {
  const buttons = [...element.querySelectorAll("button")];
  let stop = element.querySelector("[aria-pressed=true]") ?? buttons[0];
  for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  element.addEventListener("focusin", ({ target }) => {
    stop.tabIndex = -1;
    stop = target;
    stop.tabIndex = 0;
  });
  element.addEventListener("keydown", (event) => {
    if (!STEPS[event.key] || event.altKey || event.metaKey) return; // those are Back and Forward
    event.preventDefault();
    const isVertical = ["ArrowUp", "ArrowDown"].includes(event.key);
    const line = buttons.filter((button) => !isVertical || columnOf(button) === columnOf(stop));
    line[line.indexOf(stop) + STEPS[event.key]]?.focus();
  });
  return element;
}

/** Draws something again, and hands the focus on to the control with the same `data-key`. */
function keepingFocus(draw) {
  const { key } = document.activeElement.dataset;
  const result = draw();
  const heir =
    key && document.querySelector(`section:not([hidden]) [data-key="${CSS.escape(key)}"]`);
  if (heir) heir.focus({ preventScroll: true });
  return result;
}

/** Scrolls to an element, unless it starts in the upper half of the window already. */
function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) element.scrollIntoView();
}

function focusSearch(event) {
  const search = document.querySelector("section:not([hidden]) input[type=search]");
  if (event.key === "/" && search && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
}

// The pieces that every view is built from.

/**
 * Makes an element from `tag.class`, its attributes if it has any, and its children. Strings become
 * text nodes, so that nothing is ever parsed as markup.
 */
function h(selector, ...children) {
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "share") element.style.setProperty("--share", `${100 * value}%`);
    else element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replaces what an element holds. A child may be a list, or false to leave it out. */
function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Sets what a message has between backticks as code. */
function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));
}

/** Lets a long path wrap after a slash, sooner than in the middle of a name. */
function wrappable(path) {
  return path.split(/(?<=\/)/).map((part, index) => [index && h("wbr"), part]);
}

const fileAddress = (name) => addressOf({ view: "files", subject: name });

/** Links to a file, unless it is a header that only the compiler knows. */
function fileLink(name, text = name) {
  if (!filesByName.has(name)) return h("code", text);
  return h("a.path", { href: fileAddress(name) }, text);
}

/** Line 0 is that of an `-include`. */
function lineLink(name, line) {
  return fileLink(name, line ? `${name}:${line}` : `${name} (-include)`);
}

function card(title, explanation, ...children) {
  const note = explanation && h("p.muted", withCode(explanation));
  return h("div.card", h("h2", title), note, ...children);
}

function figures(pairs) {
  return pairs.filter(Boolean).map(([value, label]) => h("div", h("dt", label), h("dd", value)));
}

function select(label, option) {
  const onchange = ({ target }) => choose({ [option]: target.value });
  return h("select", { "aria-label": label, onchange });
}

function setChoices(menu, choices, chosen = "") {
  fill(
    menu,
    choices.map(([value, text]) => h("option", { value }, text)),
  ).value = chosen;
}

function checkbox(option) {
  const onchange = ({ target }) => choose({ [option]: target.checked && "yes" });
  return h("input", { type: "checkbox", onchange });
}

function searchBox(label) {
  const oninput = ({ target }) => choose({ text: target.value }, { isTyping: true });
  return h("input", { type: "search", placeholder: label, "aria-label": label, oninput });
}

/**
 * Fills a container a page at a time, which is what keeps a huge project quick, and returns the
 * button that adds the next. The address keeps the length under the list's name.
 */
function paged(list, container, items, render, pageSize) {
  let shown = 0;
  const more = h("button.more", { onclick: showMore });
  function showUpTo(length) {
    for (const item of items.slice(shown, length)) container.append(render(item));
    shown = length;
    more.textContent = `Show more (${count(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
  }
  function showMore() {
    showUpTo(shown + pageSize);
    rememberLength(list, shown);
  }
  showUpTo(Math.max(pageSize, lengthOf(list)));
  return more;
}

function pagedList(list, selector, items, render, pageSize) {
  const container = h(selector);
  return [container, paged(list, container, items, render, pageSize)];
}

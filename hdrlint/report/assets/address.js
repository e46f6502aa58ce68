// The address holds all that the reader has chosen, as in `#findings?rule=unused-include` and
// `#files/src/main.c`. A control only changes the address, and the view is drawn from that. So
// reloading, going back and sharing need no code of their own.

const LENGTH_PREFIX = "show-"; // of the options that say how much of a list is unrolled

const encode = (text) => encodeURIComponent(text).replaceAll("%2F", "/");

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, with a bare `%`
  }
}

function readAddress() {
  const [, view, subject, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)(.*)/);
  return {
    view,
    subject: decode(subject),
    options: Object.fromEntries(new URLSearchParams(query)),
  };
}

function addressOf({ view, subject, options = {} }) {
  const chosen = Object.entries(options).filter(([, value]) => value);
  const query = chosen.map((pair) => pair.map(encode).join("=")).join("&");
  return `#${view}${subject ? `/${encode(subject)}` : ""}${query && `?${query}`}`;
}

/** Marks this entry of the history as seen, and says whether it was not before. */
function arrive(address) {
  const isFirstVisit = !history.state;
  history.replaceState(history.state ?? {}, "", addressOf(address));
  return isFirstVisit;
}

/** Changes some options. A run of keystrokes is one step back. */
function choose(changes, { isTyping = false } = {}) {
  const address = readAddress();
  const kept = Object.entries(address.options).filter(([key]) => !key.startsWith(LENGTH_PREFIX));
  const next = addressOf({ ...address, options: { ...Object.fromEntries(kept), ...changes } });
  if (isTyping && history.state?.isTyping) history.replaceState({ isTyping }, "", next);
  else history.pushState({ isTyping }, "", next);
  dispatchEvent(new Event("choose"));
}

function lengthOf(list) {
  return Number(readAddress().options[LENGTH_PREFIX + list]) || 0;
}

function rememberLength(list, length) {
  const address = readAddress();
  address.options[LENGTH_PREFIX + list] = length;
  history.replaceState(history.state, "", addressOf(address));
}

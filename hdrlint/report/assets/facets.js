// The controls that filter the findings. Each choice counts what it would leave.

const MENUS = {
  status: ["Baseline", { new: "New", accepted: "Accepted" }],
  severity: ["Severity", { "": "Any severity", error: "Errors", warning: "Warnings" }],
  fix: ["Fix", { "": "Any fix", safe: "Safe fix", unsafe: "Unsafe fix", none: "No fix" }],
};

/** Returns the search box and the menus, and the function that brings them up to date. */
function filterBar() {
  const text = searchBox("Filter by file or message");
  const menus = new Map(
    Object.entries(MENUS).map(([facet, [label]]) => [facet, select(label, facet)]),
  );
  if (!findings.some(isAccepted)) menus.delete("status");
  const status = h("span.muted", { role: "status" });
  const [withMentions, offer] = [checkbox("mentions"), h("span")];
  const mentions = h("label", withMentions, offer);

  function draw(options, found, shown, mentioning) {
    text.value = options.text ?? "";
    for (const [facet, menu] of menus) {
      setChoices(menu, menuChoices(facet, tally(found, options, facet)), options[facet]);
    }
    fill(status, plural(shown, "finding"));
    fill(offer, ` Add ${plural(mentioning, "that mentions it", "that mention it")}`);
    withMentions.checked = options.mentions;
    mentions.hidden = !mentioning;
  }

  return [h("div.toolbar", text, [...menus.values()], status, mentions), draw];
}

function menuChoices(facet, counts) {
  const [, names] = MENUS[facet];
  const counted = (value) => (value ? ` (${count(counts.get(value) ?? 0)})` : "");
  return Object.entries(names).map(([value, name]) => [value, name + counted(value)]);
}

function facetCards(found, options) {
  const counts = (facet) => tally(found, options, facet);
  return [
    facetCard("Rules", "rule", counts("rule"), options.rule, Infinity, ruleSummary),
    facetCard("Files", "file", counts("file"), options.file, 10, (name) => name),
  ];
}

/** The chosen value is always on the first page, so that it can be undone. */
function facetCard(title, facet, counts, chosen, pageSize, describe) {
  const ranked = descending(counts, ([, number]) => number);
  const place = ranked.findIndex(([value]) => value === chosen);
  const most = ranked[0]?.[1] ?? 1;
  if (chosen && (place < 0 || place >= pageSize)) {
    ranked.unshift(place < 0 ? [chosen, 0] : ranked.splice(place, 1)[0]);
  }
  const button = ([value, number]) =>
    h(
      "button.choice",
      {
        title: number ? describe(value) : value,
        share: number / most,
        "aria-pressed": value === chosen,
        "data-key": `${facet} ${value}`,
        onclick: () => choose({ [facet]: value === chosen ? "" : value }),
      },
      h("span", wrappable(value)),
      h("span", count(number)),
    );
  const choices = h("div.choices", { role: "group", "aria-label": title });
  const more = paged(facet, choices, ranked, button, pageSize);
  return card(title, ranked.length ? "" : "None.", choices, more);
}

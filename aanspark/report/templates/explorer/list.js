// The controls and the list. Both are drawn from `view`, which the browser's history keeps for Back and Reload.
// The reader's choices are also written into the address, as in report.html#explorer?search=old, to be shared.
const PAGE = 20;
const byId = (id) => document.getElementById(id);
const headings = document.querySelectorAll("#phrases > thead th");
const collator = new Intl.Collator(data.lang || "en");

const classes = new Map([["", () => true]]);
function offer(value, label, holds) {
  if (!phrases.some(holds)) return;
  classes.set(value, holds);
  byId("class").add(new Option(label, value));
}
offer("stacks", "stacks of two adjectives", (phrase) => phrase.isStack);
offer("kept", "flexible or rigid", (phrase) => phrase.kept);
const otherClasses = [...new Set(others.map((phrase) => phrase.orderClass))].sort();
for (const name of new Set(["flexible", "rigid", DROPPED, ...otherClasses])) {
  offer(name, name, (phrase) => phrase.orderClass === name);
  for (const filter of name === DROPPED ? Object.keys(data.filters) : []) {
    offer(`dropped by ${filter}`, `dropped by ${filter}`, (phrase) => phrase.filter === filter);
  }
}
const measures = data.columns.map((column) => column.join(" "));
for (const measure of new Set(data.columns.map((column) => column[1]))) {
  const options = measures.filter((_, at) => data.columns[at][1] === measure).map((name) => new Option(name));
  const group = element("optgroup", "", ...options);
  group.label = data.meanings[measure] ?? measure;
  byId("measure").append(group);
}

// `chosen` is null until the reader chooses a class.
const FIRST_VIEW = { search: "", chosen: null, measure: "", key: "sentences", descending: true, page: 0 };
const ADDRESS = "#explorer?";
const view = {};

// Take the view from the address, or else from the history. Either may be older than this file, or made up.
function recall() {
  const isShared = location.hash.startsWith(ADDRESS);
  const given = Object.fromEntries(new URLSearchParams(isShared ? location.hash.slice(ADDRESS.length) : ""));
  const shared = { ...given, descending: given.descending !== "false", page: Math.max(parseInt(given.page) || 0, 0) };
  const wanted = isShared ? shared : history.state ?? view;
  for (const name in FIRST_VIEW) view[name] = wanted[name] ?? FIRST_VIEW[name];
  if (!classes.has(view.chosen)) view.chosen = null;
  if (!measures.includes(view.measure)) view.measure = "";
  if (![...headings].some((heading) => heading.dataset.key === view.key)) view.key = FIRST_VIEW.key;
  show({ page: view.page }, isShared);
  if (isShared) byId("explorer").scrollIntoView();
}

const shownClass = () => view.chosen ?? (view.search.trim() || !classes.has("stacks") ? "" : "stacks");
let listed = [];

function sorted(found, measure) {
  const valueOf = (phrase) => (view.key === "measure" ? phrase.values?.[measure] : phrase[view.key]);
  return found.sort((one, other) => {
    const [a, b] = [valueOf(one), valueOf(other)];
    if (a == null || b == null) return (a == null) - (b == null);
    const order = typeof a === "string" ? collator.compare(a, b) : a - b;
    return view.descending ? -order : order;
  });
}

function show(change, inAddress = true) {
  Object.assign(view, { page: 0 }, change);
  const measure = measures.indexOf(view.measure);
  const found = phrases.filter(searchFor(view.search));
  listed = sorted(found.filter(classes.get(shownClass())), measure);
  if (view.page * PAGE >= listed.length) view.page = 0;
  const start = view.page * PAGE;
  const end = Math.min(start + PAGE, listed.length);
  const range = `${whole(start + 1)} to ${whole(end)} of ${whole(listed.length)}`;
  byId("phrases").tBodies[0].replaceChildren(...listed.slice(start, end).map((phrase) => rowOf(phrase, measure)));
  byId("shown").textContent = listed.length ? range : `No listed phrase ${found.length ? "of this class " : ""}matches.`;
  byId("unlisted").hidden = found.length > 0;
  byId("widen").hidden = !view.search.trim() || found.length === listed.length;
  byId("widen").textContent = `Show ${whole(found.length - listed.length)} of other classes`;
  byId("previous").disabled = start === 0;
  byId("next").disabled = end >= listed.length;
  byId("save").disabled = !listed.length;
  byId("save").textContent = `Save ${counted(listed.length, "row")} as CSV`;
  showChoices(listed.length ? `Rows ${range}` : "No rows");
  remember(inAddress);
}

function showChoices(rows) {
  // Writing the same text again would break off a letter that is being composed.
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("class").value = shownClass();
  byId("measure").value = view.measure;
  const direction = view.descending ? "descending" : "ascending";
  const choices = [rows, `Class: ${byId("class").selectedOptions[0].text}`];
  if (view.search.trim()) choices.push(`Search: “${view.search.trim()}”`);
  for (const heading of headings) {
    const { key } = heading.dataset;
    if (key === "measure") [heading.firstChild.textContent, heading.hidden] = [view.measure, !view.measure];
    heading.setAttribute("aria-sort", key === view.key ? direction : "none");
    if (key === view.key) choices.push(`Sorted by ${heading.textContent.toLowerCase()}, ${direction}`);
  }
  byId("printed").textContent = `${choices.join(". ")}.`;
}

function remember(inAddress) {
  const changed = Object.entries(view).filter(([name, value]) => value !== FIRST_VIEW[name]);
  const hash = changed.length ? ADDRESS + new URLSearchParams(changed) : "#explorer";
  history.replaceState(view, "", inAddress ? hash : undefined);
}

function save() {
  const measure = measures.indexOf(view.measure);
  const share = (phrase, at) => phrase.shares?.[0]?.[at];
  const columns = {
    phrase: (phrase) => phrase.text,
    reverse: (phrase) => phrase.reverse,
    pattern: (phrase) => phrase.pattern,
    modifiers: (phrase) => phrase.kinds.join(" + "),
    class: (phrase) => phrase.orderClass,
    filter: (phrase) => phrase.filter,
    count: (phrase) => phrase.count,
    reverse_count: (phrase) => phrase.reverseCount,
    strict_count: (phrase) => phrase.strict,
    sentences: (phrase) => phrase.sentences,
    documents: (phrase) => phrase.documents,
    share_percent: (phrase) => share(phrase, 0),
    share_percent_low: (phrase) => share(phrase, 1),
    share_percent_high: (phrase) => share(phrase, 2),
    written: (phrase) => phrase.written,
    example: (phrase) => phrase.quote?.slice(0, 3).join(""),
  };
  if (measure >= 0) {
    columns[view.measure.replace(" ", "_")] = ({ values }) => (values?.[measure] == null ? null : values[measure] / 100);
  }
  const rows = listed.map((phrase) => Object.values(columns).map((cell) => cell(phrase)));
  const name = `phrases ${shownClass()} ${view.search}`.match(/[\p{L}\p{N}]+/gu).join("-").slice(0, 80);
  saveCsv(`${name}.csv`, csvText([Object.keys(columns), ...rows]));
}

for (const heading of headings) {
  const { key } = heading.dataset;
  heading.addEventListener("click", () =>
    show({ key, descending: key === view.key ? !view.descending : heading.matches(".number") }));
}
for (const [id, name] of Object.entries({ search: "search", class: "chosen", measure: "measure" })) {
  byId(id).addEventListener("input", () => show({ [name]: byId(id).value }));
}
byId("widen").addEventListener("click", () => show({ chosen: null }));
byId("previous").addEventListener("click", () => show({ page: view.page - 1 }));
byId("next").addEventListener("click", () => show({ page: view.page + 1 }));
byId("save").addEventListener("click", save);
// A link within the page makes an entry of its own in the history.
addEventListener("hashchange", recall);
recall();

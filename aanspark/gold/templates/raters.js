// What each rater has done: in memory, in the browser's storage, and as a file.
const { study, sample, code, pairs } = JSON.parse(document.getElementById("data").textContent);

function stored(action) {
  try {
    return action(localStorage);
  } catch {
    dispatchEvent(new Event("storagefailure"));
    return null;
  }
}

function hash(text) {
  let value = 0x811c9dc5;
  for (const character of text) value = Math.imul(value ^ character.codePointAt(0), 0x01000193);
  return value >>> 0;
}

// As aanspark.io.sheets does: an apostrophe keeps a spreadsheet from running text as a formula.
function cell(text) {
  const guard = /^(['\s]*[=+\-@＝＋－＠]|'*[\t\r\n])/.test(text) ? "'" : "";
  return `"${guard}${text.replaceAll('"', '""')}"`;
}

// A name as part of a file's. If that drops anything, a hash keeps it apart from similar names.
function inFileName(name) {
  const kept = [...name.replace(/[^\p{L}\p{M}\p{N}-]+/gu, "_")].slice(0, 25).join("");
  return kept.replaceAll("_", " ") === name ? kept : `${kept}_${hash(name).toString(36)}`;
}

class Rater {
  ratings = {};
  times = {};
  atRisk = false; // Some rating is neither in the browser's storage nor in a file.
  saved = ""; // The text of the last file.

  constructor(key) {
    this.key = key;
    // An order of the rater's own, so that unfinished work is spread over the sample.
    const rank = (text) => hash(key + text);
    this.queue = [...pairs].sort((a, b) => rank(a[1]) - rank(b[1]) || rank(a[0]) - rank(b[0]));
  }
  get done() {
    return Object.keys(this.ratings).length;
  }
  get fileName() {
    return `ratings-${inFileName(study)}-${code}-${inFileName(this.name)}.csv`;
  }
  // One entry for each rating, so that two open tabs cannot overwrite each other's work.
  // Browsers hold ratings under these keys since 0.1.0: a change would lose them.
  entry(...parts) {
    return JSON.stringify(["aanspark", sample, this.key, ...parts]);
  }
  load() {
    stored((storage) => {
      for (const [id] of pairs) {
        const value = storage.getItem(this.entry(id));
        const time = Number(storage.getItem(this.entry(id, "at")));
        if (value && (!this.ratings[id] || time > this.times[id])) {
          this.ratings[id] = Number(value);
          this.times[id] = time;
        }
      }
    });
  }
  rate(id, value) {
    this.ratings[id] = value;
    // A correction is the later one even if the clock was put back.
    this.times[id] = Math.max(Date.now(), (this.times[id] ?? 0) + 1);
    const isKept = stored((storage) => {
      storage.setItem(this.entry(id), value);
      storage.setItem(this.entry(id, "at"), this.times[id]);
      return true;
    });
    if (!isKept) this.atRisk = true;
  }
  text() {
    this.load();
    const time = (id) => (this.times[id] ? new Date(this.times[id]).toISOString() : "");
    const rows = pairs.filter(([id]) => this.ratings[id]).map((pair) =>
      [...[this.name, ...pair].map(cell), this.ratings[pair[0]], time(pair[0])].join(","));
    return ["\ufeffrater,id,phrase,neighbour,rating,rated_at", ...rows, ""].join("\r\n");
  }
  save() {
    const link = document.createElement("a");
    this.saved = this.text();
    link.href = URL.createObjectURL(new Blob([this.saved], { type: "text/csv" }));
    link.download = this.fileName;
    link.click();
    this.atRisk = false;
  }
}

const raters = new Map();

// Names that the import takes for one rater's (see reading.rater_name) are one rater's here too.
function raterCalled(name) {
  const plain = (text) => text.normalize("NFC").toUpperCase().toLowerCase().replace(/\s+/g, " ");
  const start = JSON.stringify(["aanspark", sample]).slice(0, -1);
  const entries = (stored(Object.keys) ?? []).filter((entry) => entry.startsWith(start));
  const keys = [...raters.keys(), ...entries.map((entry) => JSON.parse(entry)[2])];
  const typed = name.toLowerCase();
  const key = keys.includes(typed) ? typed : keys.find((k) => plain(k) === plain(name)) ?? typed;
  if (!raters.has(key)) raters.set(key, new Rater(key));
  const rater = Object.assign(raters.get(key), { name });
  rater.load();
  return rater;
}

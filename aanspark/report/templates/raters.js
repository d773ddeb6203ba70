// The rating page's data: each rater's work in memory, in the browser's storage, and as a file.
// Each of `pairs` is [id, phrase, neighbour]. `sample` is their digest, and `code` is its start.
const { study, sample, code, pairs } = JSON.parse(document.getElementById("data").textContent);

// Call `action` with the browser's storage. If that is blocked or full, tell the page and return null.
function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    dispatchEvent(new Event("storagefailure"));
    return null;
  }
}

// Return the 32-bit FNV-1a hash of the text's code points.
function hash(text) {
  let value = 0x811c9dc5;
  for (const character of text) value = Math.imul(value ^ character.codePointAt(0), 0x01000193);
  return value >>> 0;
}

// Normalise a name, so that names which the import takes for the same (see `rater_name` in
// gold/reading.py) are the same here too.
const normalName = (name) => name.normalize("NFC").toUpperCase().toLowerCase().replace(/\s+/g, " ");

// Return every rating that this browser keeps under a name, in any sample.
function storedRatings(name) {
  return withStorage((storage) => Object.keys(storage).flatMap((entry) => {
    const parts = entry.startsWith('["aanspark",') ? JSON.parse(entry) : [];
    if (parts.length !== 4 || normalName(parts[2]) !== normalName(name)) return [];
    const time = Number(storage.getItem(JSON.stringify([...parts, "at"])));
    return [{ sample: parts[1], key: parts[2], time }];
  })) ?? [];
}

// The id begins with a letter, so that no spreadsheet takes it for a number.
function randomId() {
  const [number] = crypto.getRandomValues(new Uint32Array(1));
  return `r${number.toString(16).padStart(8, "0")}`;
}

// Make a name safe for a file name. If that drops anything, a hash keeps it apart from similar names.
function fileNamePart(name) {
  const kept = [...name.replace(/[^\p{L}\p{M}\p{N}-]+/gu, "_")].slice(0, 25).join("");
  return kept.replaceAll("_", " ") === name ? kept : `${kept}_${hash(name).toString(36)}`;
}

class Rater {
  ratings = {}; // By the pair's id.
  times = {}; // When each rating was given, in milliseconds since 1970.
  atRisk = false; // Some rating is not in the browser's storage, and a download may have failed.
  identity = null;

  // `key` is the name under which the browser stores this rater's work.
  constructor(key) {
    this.key = key;
    // Each rater gets the pairs in another order, so that unfinished work is spread over the sample.
    const rank = (text) => hash(key + text);
    this.queue = [...pairs].sort((a, b) => rank(a[1]) - rank(b[1]) || rank(a[0]) - rank(b[0]));
  }
  get ratedCount() {
    return Object.keys(this.ratings).length;
  }
  get fileName() {
    return `ratings-${fileNamePart(study)}-${code}-${fileNamePart(this.name)}-${this.identity.id}.csv`;
  }
  // Give the rater an id, which tells them from a namesake on another device. It holds for every
  // sample. `started` is the time of their first rating, by which the import recognises the files
  // that they saved from a page without ids. It is 0 if that rating has no time, as in 0.1.0.
  identify(now) {
    const entry = JSON.stringify(["aanspark rater", normalName(this.key)]);
    this.identity ??= JSON.parse(withStorage((storage) => storage.getItem(entry))) ?? {
      id: randomId(),
      started: storedRatings(this.key).reduce((first, { time }) => Math.min(first, time), now),
    };
    withStorage((storage) => storage.setItem(entry, JSON.stringify(this.identity)));
  }
  // Return a storage key. Each rating has its own, so that two tabs cannot overwrite each other.
  // Browsers hold ratings under these keys since 0.1.0: a change would lose them.
  entry(...parts) {
    return JSON.stringify(["aanspark", sample, this.key, ...parts]);
  }
  // Take over the stored ratings that are new or later, such as those from another tab.
  load() {
    withStorage((storage) => {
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
    this.identify(this.times[id]);
    const isKept = withStorage((storage) => {
      storage.setItem(this.entry(id), value);
      storage.setItem(this.entry(id, "at"), this.times[id]);
      return true;
    });
    if (!isKept) this.atRisk = true;
  }
  // Return the content of the rater's CSV file.
  text() {
    this.load();
    this.identify(Date.now());
    const isoTime = (time) => (time ? new Date(time).toISOString() : "");
    const rows = pairs.filter(([id]) => this.ratings[id]).map(([id, ...words]) => [
      ...[this.name, id, ...words].map(csvCell), this.ratings[id], isoTime(this.times[id]),
      this.identity.id, isoTime(this.identity.started),
    ].join(","));
    // The import knows the page's files by this exact header (see gold/reading.py).
    const header = "\ufeffrater,id,phrase,neighbour,rating,rated_at,rater_id,started_at";
    return [header, ...rows, ""].join("\r\n");
  }
  save() {
    const text = this.text();
    saveCsv(this.fileName, text);
  }
}

const raters = new Map();

// Return the rater of this name, with their earlier work even if they typed the name differently.
function raterCalled(name) {
  const inThisSample = storedRatings(name).filter((rating) => rating.sample === sample);
  const keys = [...raters.keys(), ...inThisSample.map((rating) => rating.key)];
  const typed = name.toLowerCase();
  const key = keys.includes(typed) ? typed : keys.find((k) => normalName(k) === normalName(name)) ?? typed;
  if (!raters.has(key)) raters.set(key, new Rater(key));
  const rater = Object.assign(raters.get(key), { name });
  rater.load();
  return rater;
}

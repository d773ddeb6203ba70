(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const { sample, pairs } = JSON.parse(byId("data").textContent);
  const ratings = {};
  let rater, queue, place;

  // One entry for each rating, so that two open tabs cannot overwrite each other's work.
  const keyOf = (id) => JSON.stringify(["aanspark", sample, rater.toLowerCase(), id]);
  function stored(action) {
    try {
      return action(localStorage);
    } catch {
      byId("warning").hidden = false;
      return null;
    }
  }
  function load() {
    for (const [id] of pairs) {
      const value = stored((storage) => storage.getItem(keyOf(id)));
      if (value && !ratings[id]) ratings[id] = Number(value);
    }
  }

  // Each rater has an order of their own, so that unfinished work is spread over the sample.
  function hash(text) {
    let value = 0x811c9dc5;
    for (const character of text) value = Math.imul(value ^ character.codePointAt(0), 0x01000193);
    return value >>> 0;
  }
  function shuffled() {
    const rank = (text) => hash(rater.toLowerCase() + text);
    return [...pairs].sort((a, b) => rank(a[1]) - rank(b[1]) || rank(a[0]) - rank(b[0]));
  }

  function unratedFrom(start) {
    const found = queue.findIndex(([id], at) => at >= start && !ratings[id]);
    return found < 0 ? queue.length : found;
  }
  function show(at) {
    place = Math.max(0, Math.min(at, queue.length));
    const pair = queue[place];
    const done = Object.keys(ratings).length;
    byId("question").hidden = !pair;
    byId("finished").hidden = Boolean(pair);
    byId("finished").textContent = done === pairs.length
      ? "That was the last pair. Thank you! Now save your ratings."
      : "That was the last pair. Save your ratings, or reload the page to see those you skipped.";
    if (pair) {
      byId("phrase").textContent = pair[1];
      byId("neighbour").textContent = pair[2];
      for (const button of byId("scale").children) {
        button.setAttribute("aria-pressed", ratings[pair[0]] === Number(button.value));
      }
    }
    Object.assign(byId("bar"), { max: pairs.length, value: done });
    byId("status").textContent = `${rater}: ${done} of ${pairs.length} rated`;
    byId("back").disabled = place === 0;
    byId("skip").disabled = !pair;
    byId("save").disabled = done === 0;
  }
  function rate(value) {
    if (!queue[place]) return;
    const [id] = queue[place];
    ratings[id] = value;
    stored((storage) => storage.setItem(keyOf(id), value));
    show(unratedFrom(place + 1));
  }

  // As aanspark.sheets does: an apostrophe keeps a spreadsheet from running text as a formula.
  function cell(text) {
    const guard = /^(['\s]*[=+\-@＝＋－＠]|'*[\t\r\n])/.test(text) ? "'" : "";
    return `"${guard}${text.replaceAll('"', '""')}"`;
  }
  function save() {
    load();
    const rows = pairs.filter(([id]) => ratings[id])
      .map((pair) => [...[rater, ...pair].map(cell), ratings[pair[0]]].join(","));
    const text = ["\ufeffrater,id,phrase,neighbour,rating", ...rows, ""].join("\r\n");
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    link.download = `ratings-${rater.replace(/[^\p{L}\p{N}]+/gu, "-")}.csv`;
    link.click();
  }

  byId("start").addEventListener("submit", (event) => {
    event.preventDefault();
    rater = byId("rater").value.trim();
    queue = shuffled();
    load();
    byId("start").hidden = true;
    byId("work").hidden = false;
    show(unratedFrom(0));
  });
  for (const button of byId("scale").children) {
    button.addEventListener("click", () => rate(Number(button.value)));
  }
  byId("back").addEventListener("click", () => show(place - 1));
  byId("skip").addEventListener("click", () => show(place + 1));
  byId("save").addEventListener("click", save);
  addEventListener("storage", (event) => {
    const pair = queue && pairs.find(([id]) => keyOf(id) === event.key);
    if (pair && event.newValue) ratings[pair[0]] = Number(event.newValue);
  });
  addEventListener("keydown", (event) => {
    if (!queue || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (/^[1-7]$/.test(event.key)) rate(Number(event.key));
    if (event.key === "ArrowLeft") show(place - 1);
    if (event.key === "ArrowRight") show(place + 1);
  });
})();

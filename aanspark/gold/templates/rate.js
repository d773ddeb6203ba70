(() => {
  "use strict";
  // Milliseconds for which a new pair takes no rating: the longest usual double click.
  const PAUSE = 500;
  const byId = (id) => document.getElementById(id);
  const { sample, pairs } = JSON.parse(byId("data").textContent);
  const scale = [...byId("scale").children];
  const ratings = {}, times = {};
  const unsaved = new Set(); // Ratings that are neither in the browser's storage nor in a file.
  let rater, queue, place, timer, furthest = 0, ready = false, pressedEarly = false;

  // One entry for each rating, so that two open tabs cannot overwrite each other's work.
  const keyOf = (...parts) => JSON.stringify(["aanspark", sample, rater.toLowerCase(), ...parts]);
  function stored(action) {
    try {
      return action(localStorage);
    } catch {
      byId("warning").hidden = false;
      byId("promise").hidden = true;
      return null;
    }
  }
  function load() {
    stored((storage) => {
      for (const [id] of pairs) {
        const value = storage.getItem(keyOf(id)), time = Number(storage.getItem(keyOf(id, "at")));
        if (value && (!ratings[id] || time > times[id])) {
          ratings[id] = Number(value);
          times[id] = time;
        }
      }
    });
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
    furthest = Math.max(furthest, place);
    const pair = queue[place];
    byId("question").hidden = !pair;
    byId("finished").hidden = Boolean(pair);
    byId("phrase").textContent = pair?.[1];
    byId("neighbour").textContent = pair?.[2];
    refresh();
    fit();
    setReady(false);
    clearTimeout(timer);
    timer = setTimeout(setReady, PAUSE, true);
  }
  function setReady(value) {
    ready = value;
    for (const button of scale) button.setAttribute("aria-disabled", !ready);
  }
  // Long phrases get smaller type, as the card may not grow.
  function fit() {
    const card = byId("card");
    for (let size = 25; size >= 13; size -= 2) {
      card.style.fontSize = `${size}px`;
      if (card.scrollHeight <= card.clientHeight) break;
    }
    card.scrollTop = 0;
  }
  function refresh() {
    const pair = queue[place], done = Object.keys(ratings).length;
    byId("finished").textContent = done === pairs.length
      ? "That was the last pair. Thank you! Now save your ratings."
      : `That was the last pair. You skipped ${pairs.length - done}, which you can reach under `
        + "“All pairs”. Save your ratings before you leave.";
    for (const button of scale) {
      button.disabled = !pair;
      button.setAttribute("aria-pressed", ratings[pair?.[0]] === Number(button.value));
    }
    const last = queue.filter(([id]) => ratings[id])
      .reduce((a, b) => (a && times[a[0]] > times[b[0]] ? a : b), null);
    byId("last").textContent = last ? `Last: ${ratings[last[0]]} for ${last[1]} – ${last[2]}` : "";
    Object.assign(byId("bar"), { max: pairs.length, value: done });
    byId("status").textContent =
      `${pair ? `Pair ${place + 1} · ` : ""}${done} of ${pairs.length} rated by ${rater}`;
    byId("back").disabled = place === 0;
    byId("skip").disabled = !pair;
    byId("save").disabled = done === 0;
    refreshList();
  }

  function makeList() {
    queue.forEach(([, phrase, neighbour], at) => {
      const button = byId("list").appendChild(document.createElement("button"));
      button.append(`${at + 1}. ${phrase} – ${neighbour}`, document.createElement("b"));
      button.addEventListener("click", (event) => {
        if (event.detail > 1) return;
        show(at);
        scrollTo(0, 0);
      });
    });
  }
  function refreshList() {
    if (!byId("all").open) return;
    [...byId("list").children].forEach((button, at) => {
      const value = ratings[queue[at][0]];
      const mark = String(value ?? (at < furthest ? "skipped" : ""));
      if (button.lastChild.textContent !== mark) button.lastChild.textContent = mark;
      button.classList.toggle("rated", Boolean(value));
      button.setAttribute("aria-current", at === place);
    });
  }

  function rate(value) {
    if (!ready || !queue[place]) return;
    const [id] = queue[place];
    ratings[id] = value;
    // A correction is the later one even if the clock was put back.
    times[id] = Math.max(Date.now(), (times[id] ?? 0) + 1);
    unsaved.add(id);
    stored((storage) => {
      storage.setItem(keyOf(id), value);
      storage.setItem(keyOf(id, "at"), times[id]);
      unsaved.delete(id);
    });
    show(unratedFrom(place + 1));
  }

  // As aanspark.sheets does: an apostrophe keeps a spreadsheet from running text as a formula.
  function cell(text) {
    const guard = /^(['\s]*[=+\-@＝＋－＠]|'*[\t\r\n])/.test(text) ? "'" : "";
    return `"${guard}${text.replaceAll('"', '""')}"`;
  }
  function save() {
    load();
    const time = (id) => (times[id] ? new Date(times[id]).toISOString() : "");
    const rows = pairs.filter(([id]) => ratings[id])
      .map((pair) => [...[rater, ...pair].map(cell), ratings[pair[0]], time(pair[0])].join(","));
    const text = ["\ufeffrater,id,phrase,neighbour,rating,rated_at", ...rows, ""].join("\r\n");
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    link.download = `ratings-${rater.replace(/[^\p{L}\p{N}]+/gu, "-")}.csv`;
    link.click();
    unsaved.clear();
  }

  stored((storage) => {
    storage.setItem("aanspark", "");
    storage.removeItem("aanspark");
  });
  byId("start").addEventListener("submit", (event) => {
    event.preventDefault();
    rater = byId("rater").value.trim();
    queue = shuffled();
    load();
    furthest = queue.map(([id]) => id in ratings).lastIndexOf(true);
    makeList();
    byId("start").hidden = true;
    byId("work").hidden = byId("more").hidden = false;
    show(unratedFrom(0));
  });
  // The second press of a double tap may begin within the pause and end after it.
  addEventListener("pointerdown", () => { pressedEarly = !ready; });
  for (const button of scale) {
    button.addEventListener("click", (event) => {
      if (!(event.detail && pressedEarly)) rate(Number(button.value));
    });
  }
  byId("back").addEventListener("click", () => show(place - 1));
  byId("skip").addEventListener("click", () => show(place + 1));
  byId("save").addEventListener("click", save);
  byId("all").addEventListener("toggle", refreshList);
  byId("unrated").addEventListener("change", (event) => {
    byId("list").classList.toggle("unrated", event.target.checked);
  });
  addEventListener("storage", () => {
    if (!queue) return;
    load();
    refresh();
  });
  addEventListener("resize", fit);
  addEventListener("beforeunload", (event) => {
    if (unsaved.size) event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    if (!queue || event.ctrlKey || event.metaKey || event.altKey) return;
    // Held down, these would click the button that has the focus once the pause is over.
    const early = event.repeat || (!ready && scale.includes(event.target));
    if (early && ["Enter", " "].includes(event.key)) event.preventDefault();
    if (event.repeat) return;
    if (/^[1-7]$/.test(event.key)) rate(Number(event.key));
    if (event.key === "ArrowLeft") show(place - 1);
    if (event.key === "ArrowRight") show(place + 1);
  });
})();

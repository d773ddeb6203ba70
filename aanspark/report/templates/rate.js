// The screen. It shows the form for a name, or else the work of that one rater.
// Milliseconds for which a new pair takes no rating: the longest usual double click.
const PAUSE = 500;
// Pixels by which the two presses of a double click or double tap may lie apart.
const SLIP = 30;
const byId = (id) => document.getElementById(id);
const scale = [...byId("scale").children];
let rater = null, place, furthest, timer, ready = false;
// The places that the rater has left by rating or skipping, to which Back returns in turn.
let trail = [];

const named = () => raterCalled(byId("rater").value.trim());
function begin(next) {
  rater = next;
  furthest = rater.queue.map(([id]) => id in rater.ratings).lastIndexOf(true);
  makeList();
  byId("start").reset();
  byId("start").hidden = byId("known").hidden = byId("handed").hidden = true;
  byId("work").hidden = byId("more").hidden = false;
  trail = rater.done ? [rater.queue.indexOf(lastRated())] : [];
  show(unratedFrom(0));
}
// Whoever leaves may never come back to this browser, so their ratings go into a file first.
function handOver() {
  if (!rater) return;
  if (rater.done) {
    rater.save();
    byId("file").textContent = rater.fileName;
  }
  byId("handed").hidden = !rater.done;
  rater = null;
  for (const id of ["list", "last", "status"]) byId(id).replaceChildren();
  byId("all").open = byId("unrated").checked = byId("start").hidden = false;
  byId("work").hidden = byId("more").hidden = true;
  byId("rater").focus();
}

function unratedFrom(start) {
  const found = rater.queue.findIndex(([id], at) => at >= start && !rater.ratings[id]);
  return found < 0 ? pairs.length : found;
}
function lastRated() {
  const { queue, ratings, times } = rater;
  return queue.filter(([id]) => ratings[id])
    .reduce((a, b) => (a && times[a[0]] > times[b[0]] ? a : b), null);
}
function advanceTo(at) {
  if (place === pairs.length) return;
  trail.push(place);
  show(at);
}
function goBack() {
  show(trail.pop() ?? place - 1);
}
function show(at) {
  place = Math.max(0, at);
  furthest = Math.max(furthest, place);
  const pair = rater.queue[place];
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
  const { queue, ratings, done, name } = rater, pair = queue[place];
  byId("finished").textContent = done === pairs.length
    ? "That was the last pair. Thank you! Now save your ratings."
    : `That was the last pair. You skipped ${pairs.length - done}, which you can reach under `
      + "“All pairs”. Save your ratings before you leave.";
  for (const button of scale) {
    button.disabled = !pair;
    button.setAttribute("aria-pressed", ratings[pair?.[0]] === Number(button.value));
  }
  const last = lastRated();
  byId("last").textContent = last ? `Last: ${ratings[last[0]]} for ${last[1]} – ${last[2]}` : "";
  Object.assign(byId("bar"), { max: pairs.length, value: done });
  byId("status").textContent =
    `${pair ? `Pair ${place + 1} · ` : ""}${done} of ${pairs.length} rated by ${name}`;
  byId("back").disabled = place === 0 && !trail.length;
  byId("skip").disabled = !pair;
  byId("save").disabled = done === 0;
  if (byId("all").open) refreshList();
}

function makeList() {
  rater.queue.forEach(([, phrase, neighbour], at) => {
    const button = byId("list").appendChild(document.createElement("button"));
    button.append(`${at + 1}. ${phrase} – ${neighbour}`, document.createElement("b"));
    button.addEventListener("click", () => {
      trail = [];
      show(at);
      scrollTo(0, 0);
    });
  });
}
function refreshList() {
  [...byId("list").children].forEach((button, at) => {
    const value = rater.ratings[rater.queue[at][0]];
    const mark = String(value ?? (at < furthest ? "skipped" : ""));
    if (button.lastChild.textContent !== mark) button.lastChild.textContent = mark;
    button.classList.toggle("rated", Boolean(value));
    button.setAttribute("aria-current", at === place);
  });
}

function rate(value) {
  if (!ready || !rater.queue[place]) return;
  rater.rate(rater.queue[place][0], value);
  advanceTo(unratedFrom(place + 1));
}

addEventListener("storagefailure", () => {
  byId("warning").hidden = false;
  byId("promise").hidden = true;
});
stored((storage) => {
  storage.setItem("aanspark", "");
  storage.removeItem("aanspark");
});
// Two people may have one name, so earlier ratings are shown only to whoever claims them.
byId("start").addEventListener("submit", (event) => {
  event.preventDefault();
  const next = named();
  const count = next.done || storedRatings(next.name).length;
  if (!count) return begin(next);
  const where = next.done ? "" : " of another sample";
  byId("count").textContent = `${count} rating${count > 1 ? "s" : ""}${where}`;
  byId("known").hidden = false;
});
byId("rater").addEventListener("input", () => { byId("known").hidden = true; });
byId("mine").addEventListener("click", () => begin(named()));
byId("not-mine").addEventListener("click", () => {
  byId("known").hidden = true;
  byId("start").reset();
  byId("rater").focus();
});
// A click may change the view or scroll it, so the second press of a double click would land on
// something that the rater has not seen. Such a press is dropped before any control gets it. It is
// judged as it begins, because it may begin within the pause and end after it.
let lastClick = null, isStrayPress = false, isMouse = false;
addEventListener("pointerdown", (event) => {
  const isSecond = lastClick && performance.now() - lastClick.time < PAUSE
    && Math.hypot(event.clientX - lastClick.x, event.clientY - lastClick.y) < SLIP;
  isStrayPress = isSecond || (!ready && scale.includes(event.target));
  isMouse = event.pointerType === "mouse";
}, true);
for (const type of ["mousedown", "click"]) {
  addEventListener(type, (event) => {
    if (!event.detail) return; // The click comes from a key or a screen reader.
    const control = event.target.closest("button, summary");
    // The system's own double click may be set to be slower than the pause.
    const isSlowSecond = isMouse && event.detail > 1 && lastClick && control !== lastClick.control;
    if (isStrayPress || isSlowSecond) {
      event.preventDefault();
      event.stopPropagation();
    } else if (type === "click") {
      lastClick = control && { control, x: event.clientX, y: event.clientY, time: performance.now() };
    }
  }, true);
}
for (const button of scale) button.addEventListener("click", () => rate(Number(button.value)));
byId("back").addEventListener("click", goBack);
byId("skip").addEventListener("click", () => advanceTo(place + 1));
byId("save").addEventListener("click", () => rater.save());
byId("change").addEventListener("click", handOver);
byId("all").addEventListener("toggle", refreshList);
addEventListener("beforeprint", refreshList);
addEventListener("storage", () => {
  if (!rater) return;
  rater.load();
  refresh();
});
addEventListener("resize", fit);
addEventListener("beforeunload", (event) => {
  if ([...raters.values()].some(({ atRisk }) => atRisk)) event.preventDefault();
});
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // Held down, these would click the button that has the focus once the pause is over.
  const early = event.repeat || (!ready && scale.includes(event.target));
  if (early && ["Enter", " "].includes(event.key)) event.preventDefault();
  if (!rater || event.repeat) return;
  if (/^[1-7]$/.test(event.key)) rate(Number(event.key));
  if (event.key === "ArrowLeft") goBack();
  if (event.key === "ArrowRight") advanceTo(place + 1);
});

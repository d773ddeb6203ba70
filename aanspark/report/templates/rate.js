// The rating page's screen. It shows a form that asks for a name, or else that one rater's work.
// raters.js keeps the ratings.

// Milliseconds for which a new pair takes no rating: the longest usual double click.
const PAUSE = 500;
// Pixels by which the two presses of a double click or double tap may lie apart.
const SLIP = 30;
const byId = (id) => document.getElementById(id);
const scale = [...byId("scale").children];
let rater = null;
// The index in the rater's queue of the pair on show. It is `pairs.length` after the last pair.
let place;
// The furthest place that the rater has reached. Unrated pairs before it count as skipped.
let furthest;
// `ready` is false during the pause after a new pair appears, which `timer` ends.
let ready = false, timer;
// The places that the rater has left by rating or skipping, to which Back returns in turn.
let trail = [];

const raterInForm = () => raterCalled(byId("rater").value.trim());
// Replace the form with this rater's work, at their first unrated pair.
function begin(next) {
  rater = next;
  furthest = rater.queue.map(([id]) => id in rater.ratings).lastIndexOf(true);
  makeList();
  byId("start").reset();
  byId("start").hidden = byId("known").hidden = byId("handed").hidden = true;
  byId("work").hidden = byId("more").hidden = false;
  trail = rater.ratedCount ? [rater.queue.indexOf(lastRated())] : [];
  show(unratedFrom(0));
}
// Return to the form for the next rater. Whoever leaves may never come back to this browser, so
// their ratings are saved to a file first.
function handOver() {
  if (!rater) return;
  if (rater.ratedCount) {
    rater.save();
    byId("file").textContent = rater.fileName;
  }
  byId("handed").hidden = !rater.ratedCount;
  rater = null;
  for (const id of ["list", "last", "status"]) byId(id).replaceChildren();
  byId("all").open = byId("unrated").checked = byId("start").hidden = false;
  byId("work").hidden = byId("more").hidden = true;
  byId("rater").focus();
}

// Return the first place from `start` on that has no rating, or else the end of the queue.
function unratedFrom(start) {
  const next = rater.queue.findIndex(([id], index) => index >= start && !rater.ratings[id]);
  return next < 0 ? pairs.length : next;
}
// Return the pair that was rated most recently, or null.
function lastRated() {
  const { queue, ratings, times } = rater;
  return queue.filter(([id]) => ratings[id])
    .reduce((a, b) => (a && times[a[0]] > times[b[0]] ? a : b), null);
}
function advanceTo(index) {
  if (place === pairs.length) return;
  trail.push(place);
  show(index);
}
function goBack() {
  show(trail.pop() ?? place - 1);
}
// Show the pair at this place, and take no rating until the pause is over.
function show(index) {
  place = Math.max(0, index);
  furthest = Math.max(furthest, place);
  const pair = rater.queue[place];
  byId("question").hidden = !pair;
  byId("finished").hidden = Boolean(pair);
  byId("phrase").textContent = pair?.[1];
  byId("neighbour").textContent = pair?.[2];
  refresh();
  fitCard();
  setReady(false);
  clearTimeout(timer);
  timer = setTimeout(setReady, PAUSE, true);
}
function setReady(value) {
  ready = value;
  for (const button of scale) button.setAttribute("aria-disabled", !ready);
}
// Long phrases get smaller type, as the card may not grow.
function fitCard() {
  const card = byId("card");
  for (let size = 25; size >= 13; size -= 2) {
    card.style.fontSize = `${size}px`;
    if (card.scrollHeight <= card.clientHeight) break;
  }
  card.scrollTop = 0;
}
// Bring the buttons, the progress bar and the messages up to date.
function refresh() {
  const { queue, ratings, ratedCount, name } = rater, pair = queue[place];
  byId("finished").textContent = ratedCount === pairs.length
    ? "That was the last pair. Thank you! Now save your ratings."
    : `That was the last pair. You skipped ${pairs.length - ratedCount}, which you can reach under `
      + "“All pairs”. Save your ratings before you leave.";
  for (const button of scale) {
    button.disabled = !pair;
    button.setAttribute("aria-pressed", ratings[pair?.[0]] === Number(button.value));
  }
  const last = lastRated();
  byId("last").textContent = last ? `Last: ${ratings[last[0]]} for ${last[1]} – ${last[2]}` : "";
  Object.assign(byId("bar"), { max: pairs.length, value: ratedCount });
  byId("status").textContent =
    `${pair ? `Pair ${place + 1} · ` : ""}${ratedCount} of ${pairs.length} rated by ${name}`;
  byId("back").disabled = place === 0 && !trail.length;
  byId("skip").disabled = !pair;
  byId("save").disabled = ratedCount === 0;
  if (byId("all").open) refreshList();
}

// Fill the list under “All pairs” with a button for each pair.
function makeList() {
  rater.queue.forEach(([, phrase, neighbour], index) => {
    const button = byId("list").appendChild(document.createElement("button"));
    button.append(`${index + 1}. ${phrase} – ${neighbour}`, document.createElement("b"));
    button.addEventListener("click", () => {
      trail = [];
      show(index);
      scrollTo(0, 0);
    });
  });
}
function refreshList() {
  [...byId("list").children].forEach((button, index) => {
    const value = rater.ratings[rater.queue[index][0]];
    const mark = String(value ?? (index < furthest ? "skipped" : ""));
    if (button.lastChild.textContent !== mark) button.lastChild.textContent = mark;
    button.classList.toggle("rated", Boolean(value));
    button.setAttribute("aria-current", index === place);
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
// Try the storage at once, so that the warning appears before anyone starts to rate.
withStorage((storage) => {
  storage.setItem("aanspark", "");
  storage.removeItem("aanspark");
});
// Two people may have one name, so earlier ratings are shown only to whoever claims them.
byId("start").addEventListener("submit", (event) => {
  event.preventDefault();
  const next = raterInForm();
  const count = next.ratedCount || storedRatings(next.name).length;
  if (!count) return begin(next);
  const where = next.ratedCount ? "" : " of another sample";
  byId("count").textContent = `${count} rating${count > 1 ? "s" : ""}${where}`;
  byId("known").hidden = false;
});
byId("rater").addEventListener("input", () => { byId("known").hidden = true; });
byId("mine").addEventListener("click", () => begin(raterInForm()));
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
// Another tab has changed the storage.
addEventListener("storage", () => {
  if (!rater) return;
  rater.load();
  refresh();
});
addEventListener("resize", fitCard);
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

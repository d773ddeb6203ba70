// A phrase's row, and what unfolds under it. Corpus text reaches the page through text nodes only.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}
const quoted = (tag, ...children) => Object.assign(element(tag, "", ...children), { lang: data.lang });
const paragraph = (...children) => element("p", "", ...children);
const code = (text) => element("code", "", text);
const whole = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
// An estimate is never quite 0 or 100.
const percent = (value) => ({ 0: "<1%", 100: ">99%" })[value] ?? `${value}%`;
const bounds = (low, high) => (low === high ? "" : `${low}% to ${high}%`);
const decimal = (hundredths) => (hundredths == null ? "–" : (hundredths / 100).toFixed(2).replace("-", "−"));

function measuresTable(phrase) {
  const distinct = (part) => [...new Set(data.columns.map((column) => column[part]))];
  const cell = (model, measure) => {
    const at = data.columns.findIndex((column) => column[0] === model && column[1] === measure);
    if (at < 0) return element("td");
    const reverse = element("small", "", ` (${decimal(phrase.reverseValues[at])})`);
    return element("td", "number", decimal(phrase.values[at]), reverse);
  };
  const names = distinct(1).map((measure) => element("th", "number", measure));
  const rows = distinct(0).map((model) =>
    element("tr", "", element("th", "", model), ...distinct(1).map((name) => cell(model, name))));
  const head = element("thead", "", element("tr", "", element("th", "", "Model"), ...names));
  const caption = element("caption", "", "Measures (and reversed)");
  return element("div", "wide", element("table", "", caption, head, element("tbody", "", ...rows)));
}

function shareNotes(phrase) {
  const place = { aan: "before", ana: "around", naa: "after" }[phrase.pattern] ?? "with";
  return [`${place} this noun`, `${place} any noun`].flatMap((where, at) => {
    if (!phrase.shares?.[at]) return [];
    const [share, low, high, texts, verdict] = phrase.shares[at];
    return element("p", "share", element("b", "", `This order, ${where}: `),
      `${percent(share)}${bounds(low, high) && ` (${bounds(low, high)})`}, from ${counted(texts, "text")}: ${data.verdicts[verdict]}.`);
  });
}

function shareCell(phrase) {
  if (phrase.share == null) return element("td", "number", "–");
  const [, low, high, , verdict] = phrase.shares[0];
  const note = verdict ? bounds(low, high) : "cannot tell";
  return element("td", "number", percent(phrase.share), element("small", "", note));
}

function whyNotKept(phrase) {
  if (phrase.filter) {
    const seen = ` The filters saw ${whole(phrase.strict)} of its uses; in the others a word is tagged otherwise.`;
    const isExact = phrase.strict === phrase.count;
    const isTooCommon = isExact && !phrase.reverseCount && phrase[data.evidence] >= (data.rigid_below ?? Infinity);
    const cause = isTooCommon ? "it is too common to be kept as rigid. " : "it is neither flexible nor rigid. ";
    return [element("b", "", `Left out of the paper's tests by the filter “${phrase.filter}”: `), phrase.filter === "order" ? cause : "",
      data.filters[phrase.filter], isExact ? "" : seen];
  }
  return [`The paper's tests are of just two adjectives ${data.side} just one common noun.`];
}

function sentenceOf([before, words, after, source, line, about]) {
  return element("li", "", quoted("span", before, element("mark", "", words), after), " ",
    element("small", "", `${data.sources[source]}, line ${line}`, data.metadata[about] && ` (${data.metadata[about]})`));
}
const usualSentence = (phrase) => element("ul", "", ...(phrase.quote ? [sentenceOf(phrase.quote)] : []));

function keptDetails(phrase) {
  if (!phrase.values) return [usualSentence(phrase), paragraph("This file has no more on it: use ", code("aanspark phrase"), ".")];
  const near = phrase.neighbours.map(([item, cosine]) => `${item} ${decimal(cosine)}`);
  const sentences = phrase.examples.map(sentenceOf);
  const parts = [
    element("ul", "", ...sentences),
    paragraph(element("b", "", "Nearest in meaning (1 is the closest): "), near.length ? quoted("span", near.join(", ")) : "none"),
  ];
  if (phrase.alike) parts.push(element("p", "alike", `Not shown: ${counted(phrase.alike, "sentence")} in nearly the same words.`));
  if (phrase.values.some((value) => value != null)) parts.push(measuresTable(phrase));
  return parts;
}

function details(phrase) {
  const counts = paragraph(
    quoted("i", phrase.written), `: ${whole(phrase.count)}; `, quoted("i", writtenReverse(phrase)), `: ${whole(phrase.reverseCount)}.`,
    phrase.kept && (phrase.strict !== phrase.count || phrase.reverseStrict !== phrase.reverseCount)
      ? ` Its class rests on ${whole(phrase.strict)} and ${whole(phrase.reverseStrict)} of these uses; in the others a word is tagged otherwise.`
      : "",
    phrase.untested ? ` Left out of the tests, because ${phrase.untested}.` : "");
  if (phrase.kept) return [counts, ...shareNotes(phrase), ...keptDetails(phrase)];
  const more = paragraph("For more sentences, use ", code("aanspark search"), ".");
  return [counts, usualSentence(phrase), ...shareNotes(phrase), paragraph(...whyNotKept(phrase)), more];
}

// `measure` is a place in `data.columns`, or -1.
function rowOf(phrase, measure) {
  const button = quoted("button", phrase.written);
  const figures = [phrase.count, phrase.reverseCount, phrase.sentences, phrase.documents].filter((figure) => figure != null);
  const row = element("tr", "phrase", element("th", "", button), ...figures.map((figure) => element("td", "number", whole(figure))));
  if (data.shares) row.append(shareCell(phrase));
  const otherClass = [phrase.orderClass, element("small", "", phrase.kinds.join(" + "))];
  row.append(element("td", "", ...(phrase.kept ? [phrase.orderClass] : phrase.filter ? ["–"] : otherClass)));
  if (measure >= 0) row.append(element("td", "number", decimal(phrase.values?.[measure])));
  button.setAttribute("aria-expanded", false);
  button.addEventListener("click", () => {
    const open = button.getAttribute("aria-expanded") === "true";
    button.setAttribute("aria-expanded", !open);
    if (open) return row.nextElementSibling.remove();
    const cell = element("td", "", element("div", "", ...details(phrase)));
    cell.colSpan = row.cells.length;
    row.after(element("tr", "details", cell));
  });
  return row;
}

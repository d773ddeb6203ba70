// Corpus text reaches the page through text nodes only, never as markup.
(() => {
  "use strict";
  const PAGE = 20;
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("explorer-data").textContent);
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const written = (first, second, noun) =>
    (data.stack === "naa" ? [noun, first, second] : [first, second, noun]).join(" ");
  const STACK = data.stack.toUpperCase();
  const kept = data.rows.map((row) => {
    const [first, second, noun, flexible, count, reverseCount, sentences, documents, reason] = row;
    const [values, reverseValues, neighbours, examples] = row.slice(9);
    const text = written(first, second, noun);
    return {
      text, count, reverseCount, sentences, documents, values, reverseValues, neighbours, examples,
      reverse: written(second, first, noun),
      orderClass: flexible ? "flexible" : "rigid",
      kept: true,
      pattern: data.stack,
      dropped: data.reasons[reason],
      // It is also found as its sentences write it.
      searched: " " + folded([text, ...(examples ?? []).map((example) => example[1])].join(" ")),
    };
  });
  const others = data.others.map((row) => {
    const [text, reverse, count, reverseCount, sentences, documents, strict, sort] = row;
    const [pattern, filter, ...kinds] = data.sorts[sort];
    // No pattern's name has a space, so none can pass for one of our classes.
    const ours = { aan: "AAN", ana: "ANA", naa: "NAA", coordinated: "coordination" };
    ours[data.stack] = filter ? `dropped ${STACK}` : "other stack";
    return {
      text, reverse, count, reverseCount, sentences, documents, strict, filter, kinds, pattern,
      orderClass: Object.hasOwn(ours, pattern) ? ours[pattern] : `pattern ${pattern}`,
      searched: " " + folded(text),
    };
  });
  const phrases = [...kept, ...others];
  data.shares?.forEach(([own, pair], at) => {
    Object.assign(phrases[at], { shares: [data.grades[own], data.grades[pair]], share: data.grades[own]?.[0] });
  });
  const state = { key: "sentences", descending: true, page: 0, classChosen: false };
  const headings = document.querySelectorAll("#phrases > thead th");
  const collator = new Intl.Collator(data.lang || "en");

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }
  const quoted = (tag, ...children) => Object.assign(element(tag, "", ...children), { lang: data.lang });
  const whole = (count) => count.toLocaleString("en");
  const decimal = (value) => (value == null ? "–" : (value / 100).toFixed(2).replace("-", "−"));
  const percent = (value) => `${value}%`;
  const measureOf = (phrase) => phrase.values?.[byId("measure").value];

  function matching() {
    const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
    const wanted = byId("class").value;
    const valueOf = state.key === "measure" ? measureOf : (phrase) => phrase[state.key];
    return phrases
      .filter((phrase) => !wanted || (wanted === "kept" ? phrase.kept : phrase.orderClass === wanted))
      .filter((phrase) => words.every((word) => phrase.searched.includes(" " + word)))
      .sort((one, other) => {
        const [a, b] = [valueOf(one), valueOf(other)];
        if (a == null || b == null) return (a == null) - (b == null);
        const order = typeof a === "string" ? collator.compare(a, b) : a - b;
        return state.descending ? -order : order;
      });
  }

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
        `${percent(share)} (${percent(low)} to ${percent(high)}), from ${whole(texts)} ` +
        `text${texts === 1 ? "" : "s"}: ${data.verdicts[verdict]}.`);
    });
  }

  function shareCell(phrase) {
    if (phrase.share == null) return element("td", "number", "–");
    const [, low, high, , verdict] = phrase.shares[0];
    const note = verdict ? `${percent(low)} to ${percent(high)}` : "cannot tell";
    return element("td", "number", percent(phrase.share), element("small", "", note));
  }

  function otherDetails(phrase) {
    const notes = [`Modifiers: ${phrase.kinds.join(", ")}.`];
    if (phrase.filter) {
      if (phrase.strict < phrase.count) {
        notes.push(`The filters saw only the uses that are strictly ${STACK}s: ${whole(phrase.strict)}.`);
      }
      notes.push(`It failed the filter ${phrase.filter}: “${data.filters[phrase.filter]}”.`);
    }
    const more = ["For its sentences, use ", element("code", "", "aanspark examples"), "."];
    return [element("p", "", notes.join(" ")), element("p", "", ...more)];
  }

  function details(phrase) {
    const counts = [
      quoted("i", phrase.text), `: ${whole(phrase.count)}; `,
      quoted("i", phrase.reverse), `: ${whole(phrase.reverseCount)}.`,
    ];
    if (phrase.dropped) counts.push(` Left out of the tests, because ${phrase.dropped}.`);
    const box = element("div", "", element("p", "", ...counts), ...shareNotes(phrase));
    if (!phrase.kept) {
      box.append(...otherDetails(phrase));
      return box;
    }
    if (!phrase.values) {
      box.append(element("p", "", "This file has no more on it: use the command aanspark phrase."));
      return box;
    }
    const near = phrase.neighbours.map(([item, cosine]) => `${item} (${cosine.toFixed(2)})`);
    const sentences = phrase.examples.map(([before, words, after, source, line, about]) =>
      element("li", "", quoted("span", before, element("mark", "", words), after), " ",
        element("small", "", `${data.sources[source]}, line ${line}`,
          data.metadata[about] && ` (${data.metadata[about]})`)));
    box.append(element("p", "", element("b", "", "Neighbours: "), near.length ? quoted("span", near.join(", ")) : "none"));
    box.append(element("ul", "", ...sentences));
    if (phrase.values.some((value) => value != null)) box.append(measuresTable(phrase));
    return box;
  }

  function line(phrase) {
    const button = quoted("button", phrase.text);
    const figures = [phrase.count, phrase.reverseCount, phrase.sentences, phrase.documents]
      .filter((figure) => figure != null).map(whole);
    const note = phrase.kept ? [] : [element("small", "", phrase.filter ?? phrase.kinds.join(" + "))];
    const row = element("tr", "phrase", element("th", "", button), element("td", "", phrase.orderClass, ...note),
      ...[...figures, decimal(measureOf(phrase))].map((text) => element("td", "number", text)));
    if (data.shares) row.lastChild.before(shareCell(phrase));
    button.setAttribute("aria-expanded", false);
    button.addEventListener("click", () => {
      const open = button.getAttribute("aria-expanded") === "true";
      button.setAttribute("aria-expanded", !open);
      if (open) return row.nextElementSibling.remove();
      const cell = element("td", "", details(phrase));
      cell.colSpan = headings.length;
      row.after(element("tr", "details", cell));
    });
    return row;
  }

  function show(page) {
    const found = matching();
    const start = page * PAGE;
    const end = Math.min(start + PAGE, found.length);
    state.page = page;
    byId("phrases").tBodies[0].replaceChildren(...found.slice(start, end).map(line));
    byId("shown").textContent = found.length
      ? `${whole(start + 1)} to ${whole(end)} of ${whole(found.length)}`
      : `No listed phrase matches. Words are listed as lemmas${data.lang === "en" ? ": old, not older" : ""}.`;
    byId("previous").disabled = page === 0;
    byId("next").disabled = end >= found.length;
    for (const heading of headings) {
      const direction = state.descending ? "descending" : "ascending";
      heading.setAttribute("aria-sort", heading.dataset.key === state.key ? direction : "none");
    }
    headings[headings.length - 1].firstChild.textContent =
      byId("measure").selectedOptions[0]?.text ?? "Measure";
  }

  data.columns.forEach(([model, measure], at) => {
    const first = measure === "delta_pmi";
    byId("measure").add(new Option(`${model} ${measure}`, at, first, first));
  });
  for (const group of [kept, others]) {
    const classes = new Set(group.map((phrase) => phrase.orderClass));
    for (const name of [...classes].sort()) byId("class").add(new Option(name));
  }
  // Until the reader chooses a class, a search looks through all of them.
  byId("class").addEventListener("input", () => (state.classChosen = true));
  byId("search").addEventListener("input", () => {
    if (state.classChosen || !kept.length) return;
    byId("class").value = byId("search").value.trim() ? "" : "kept";
  });
  for (const heading of headings) {
    heading.addEventListener("click", () => {
      const key = heading.dataset.key;
      state.descending = key === state.key ? !state.descending : heading.matches(".number");
      state.key = key;
      show(0);
    });
  }
  for (const id of ["search", "class", "measure"]) byId(id).addEventListener("input", () => show(0));
  byId("previous").addEventListener("click", () => show(state.page - 1));
  byId("next").addEventListener("click", () => show(state.page + 1));
  show(0);
})();

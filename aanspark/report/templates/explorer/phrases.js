// The arrays of `report/study/explorer.py`, with their names.
const data = JSON.parse(document.getElementById("explorer-data").textContent);
const STACK = data.stack.toUpperCase();
const DROPPED = `dropped ${STACK}`;

const kept = data.rows.map((row) => {
  const [first, second, noun, flexible, count, reverseCount, sentences, documents, reason, strict, reverseStrict] = row;
  const [values, reverseValues, neighbours, examples, alike] = row.slice(11);
  const written = (...adjectives) => (data.stack === "naa" ? [noun, ...adjectives] : [...adjectives, noun]).join(" ");
  return {
    count, reverseCount, sentences, documents, strict, reverseStrict, values, reverseValues, neighbours, examples, alike,
    text: written(first, second),
    reverse: written(second, first),
    orderClass: flexible ? "flexible" : "rigid",
    kept: true,
    isStack: true,
    pattern: data.stack,
    kinds: ["adjective", "adjective"],
    untested: data.reasons[reason],
  };
});

// No pattern's name has a space, so none can pass for one of our classes.
const CLASSES = new Map(Object.entries(
  { aan: "AAN", ana: "ANA", naa: "NAA", coordinated: "coordination", [data.stack]: "other stack" }));
const others = data.others.map(([text, count, reverseCount, sentences, documents, strict, sort]) => {
  const [pattern, filter, kinds, reordering, isStack] = data.sorts[sort];
  const words = text.split(" ");
  return {
    text, count, reverseCount, sentences, documents, strict, filter, kinds, pattern, isStack,
    reverse: reordering.map((at) => words[at]).join(" "),
    orderClass: filter ? DROPPED : CLASSES.get(pattern) ?? `pattern ${pattern}`,
  };
});

const phrases = [...kept, ...others];
// `text` and `reverse` are lemmas. The page shows each phrase in its commonest spelling.
phrases.forEach((phrase, at) => {
  phrase.quote = data.quotes[at] ?? phrase.examples?.[0];
  phrase.written = phrase.quote?.[1] ?? phrase.text;
});
const writtenOf = new Map(phrases.map((phrase) => [`${phrase.pattern} ${phrase.text}`, phrase.written]));
// A reverse that the corpus never has is spelt with the same words.
function writtenReverse({ pattern, text, reverse, written }) {
  const [lemmas, words] = [text.split(" "), written.split(" ")];
  const reordered = reverse.split(" ").map((lemma) => words[lemmas.indexOf(lemma)]).join(" ");
  return writtenOf.get(`${pattern} ${reverse}`) ?? (lemmas.length === words.length ? reordered : reverse);
}
data.shares?.forEach((places, at) => {
  phrases[at].shares = places.map((place) => data.grades[place]);
  phrases[at].share = phrases[at].shares[0]?.[0];
});

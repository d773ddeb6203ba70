// A search heeds no case, accent, hyphen or other punctuation, and knows the corpus's forms of each word.
const forms = new Map(data.forms);

function piecesOf(text) {
  const plain = text.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").toLowerCase().toUpperCase();
  return plain.replaceAll("Œ", "OE").replaceAll("Æ", "AE").split(/[\s\p{P}−]+/u).filter(Boolean);
}

const spellingsOfWords = new Map();
function spellingsOf(word) {
  if (!spellingsOfWords.has(word)) spellingsOfWords.set(word, [word, ...(forms.get(word) ?? [])].map(piecesOf));
  return spellingsOfWords.get(word);
}

// After each space stands what a typed word may begin, and between bars what it must equal:
// "health care" is found by "healthcare", but "new system" not by "news".
function searchedText(phrase) {
  const words = phrase.text.split(" ").map(spellingsOf);
  const quoted = [phrase.written, ...(phrase.examples ?? []).map((example) => example[1])].flatMap((text) => text.split(" ").map(piecesOf));
  const beginnings = [...words.flat(), ...quoted].flatMap((pieces) => pieces.map((_, at) => pieces.slice(at).join("")));
  const joined = words.slice(1).flatMap((spellings, at) =>
    spellings.map((pieces) => words[at][0].join("") + pieces.join("")));
  return ` ${beginnings.join(" ")}|${joined.join("|")}|`;
}

// Each typed word must be found, in any order: alone, or joined to the next, as "long term" in "longterm".
function searchFor(query) {
  const typed = piecesOf(query);
  return (phrase) => {
    const has = (word) => {
      phrase.searched ??= searchedText(phrase);
      return phrase.searched.includes(` ${word}`) || phrase.searched.includes(`|${word}|`);
    };
    let [before, found] = [false, true];
    for (let at = 0; at < typed.length && (before || found); at++) {
      [before, found] = [found, (found && has(typed[at])) || (before && has(typed[at - 1] + typed[at]))];
    }
    return found && (typed.length > 0 || phrase.text.includes(query.trim()));
  };
}

// Draws a result, with the words that matched marked. Nothing of a case is ever read as HTML.
document.currentScript.data = ({ patterns }, language, make) => {
  const { tokensOf, partsOf, wordsOf, isUnspaced } = language;
  const [CODE, ADDRESS, HIDDEN] = ["code", "address", "hidden"].map((name) => new RegExp(patterns[name], "gu"));
  const ACCESS = { open: "open repair", members: "repair for members", none: "no verified repair" };
  const [BEFORE, LENGTH] = [50, 150]; // characters of a passage

  // Where the terms are in the text, in order: a start, an end and the term.
  const places = (text, terms) => tokensOf(text).flatMap(({ 0: token, index }) => {
    if (isUnspaced(token)) {
      const found = [...terms].filter(isUnspaced).flatMap((term) =>
        [...token.matchAll(term)].map((each) => [index + each.index, index + each.index + term.length, term]));
      return found.sort((a, b) => a[0] - b[0]);
    }
    const whole = wordsOf(token).join("");
    if (terms.has(whole)) return [[index, index + token.length, whole], ...wordsOf(token).map((word) => [index, index, word])];
    return partsOf(token).map(({ 0: part, index: at }) => [index + at, index + at + part.length, wordsOf(part).join("")])
      .filter(([, , word]) => terms.has(word));
  });
  const marked = (text, terms) => {
    const nodes = [];
    let done = 0;
    for (const [start, end] of places(text, terms)) {
      if (end <= Math.max(done, start)) continue;
      if (start <= done && nodes.length) nodes.at(-1).append(text.slice(done, end));
      else nodes.push(text.slice(done, start), make("mark", {}, text.slice(start, end)));
      done = end;
    }
    return [...nodes, text.slice(done)];
  };
  // Splitting gives text, then a span's backticks, then what is inside them.
  const withCode = (text, terms) => text.split(CODE).flatMap((piece, at) =>
    at % 3 === 0 ? marked(piece, terms) : at % 3 === 2 ? make("code", {}, ...marked(piece, terms)) : []);
  const seenIn = (text, words, terms) => {
    const seen = new Set(places(text, terms).map(([, , term]) => term));
    return words.filter((word) => word.terms.some((term) => seen.has(term)));
  };

  // The record's text that the index covers: a heading, the text, and whether it is code.
  const passages = (record) => {
    const open = record.repair.access === "open";
    const prose = [
      ["Root cause", record.root_cause], ["The failure", record.failure],
      ["Contract", record.contract.replace(/<!--[^]*?(-->|$)/g, "")], // no other section keeps its comments
      ...Object.values(record.approaches).map((text) => ["Unsuccessful fix", text]),
      ["Why this case matters", record.why_it_matters], ["Repair", open && record.repair_explanation],
    ];
    const sources = [
      ...Object.entries(record.implementations).filter(([name]) => open || name !== "repair")
        .map(([name, { source }]) => [`${name}.py`, source]),
      ...Object.entries(record.shared_files ?? {}).filter(([path]) => path.endsWith(".py")),
    ];
    const sentences = (text) => text.replace(ADDRESS, "]").replace(/`+/g, "").replace(/\s+/g, " ")
      .split(/(?<=[.!?]) (?=\p{Lu})|(?<=[。！？])/u);
    return [
      ...prose.flatMap(([heading, text]) => sentences(text || "").map((each) => [heading, each])),
      ...sources.flatMap(([path, source]) => source.split("\n").map((line) => [path, line.trim(), true])),
      ...record.implementations.failure.observations.map(({ detail }) => ["Error", detail ?? "", true]),
      ["Name", record.mechanism, true],
    ];
  };
  const escaped = (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? "\\u" + code.padStart(4, "0") : "\\x" + code.padStart(2, "0");
  };

  // The passage with most of the words that the card does not show.
  const passage = (record, words, terms) => {
    const counted = passages(record).map((each) => [seenIn(each[1], words, terms), each]);
    const [seen, [heading, text, isCode]] = counted.reduce((best, each) => (each[0].length > best[0].length ? each : best));
    if (!seen.length) return "";
    const [[first]] = places(text, new Set(seen.flatMap((word) => word.terms)));
    const earliest = Math.max(0, Math.min(first - BEFORE, text.length - LENGTH));
    const space = text.indexOf(" ", earliest);
    const start = earliest && space >= 0 && space < first ? space + 1 : earliest;
    const cut = start + LENGTH < text.length;
    const kept = text.slice(start, start + LENGTH).replace(cut ? / \S{0,20}$/ : /$/, "");
    const shown = (start ? "…" : "") + kept.replace(HIDDEN, escaped) + (cut ? "…" : "");
    return make("span", { className: "passage" }, make("i", {}, heading), " ", make(isCode ? "code" : "span", {}, ...marked(shown, terms)));
  };

  // `ready` settles once the passage, which needs the case's record, is in place or given up.
  const mechanism = (card, href, number, words, loadRecord) => {
    const terms = new Set(words.flatMap((word) => word.terms));
    const needed = words.filter((word) => !word.vague);
    const lacking = needed.filter((word) => !word.strengths.has(number));
    const tags = card.tags.filter((tag) => places(tag, terms).length);
    const shown = seenIn([card.title, card.summary, card.category, ...tags].join("\n"), needed, terms);
    const unshown = needed.filter((word) => !shown.includes(word) && !lacking.includes(word));
    const facts = make("span", { className: "about" },
      make("span", { className: "id" }, card.id), " ", make("span", {}, ...marked(card.category, terms)), " ",
      ...tags.flatMap((tag) => [make("span", {}, "#", ...marked(tag, terms)), " "]),
      make("span", { className: card.access }, ACCESS[card.access]));
    if (lacking.length) {
      facts.append(" ", make("span", {}, "lacks", ...lacking.flatMap((word) => [" ", make("s", {}, word.shown)])));
    }
    const link = make("a", { href }, make("b", {}, ...withCode(card.title, terms)), " ",
      make("span", { className: "gist" }, ...withCode(card.summary, terms)), " ", facts);
    const ready = unshown.length && loadRecord(card.id).then((record) => facts.before(passage(record, unshown, terms), " "), () => {});
    return { row: make("li", {}, link), ready };
  };
  const id = (text, href, title) => ({
    row: make("li", {}, make("a", { href, className: "by-id" },
      make("span", { className: "id" }, text), " ", make("b", {}, ...withCode(title, new Set())))),
  });
  return { mechanism, id };
};

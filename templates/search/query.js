// Turns what was typed into words that the index has, and ranks the mechanisms that have them.
document.currentScript.data = (index, language) => {
  const { tokensOf, wordsOf, isUnspaced, unaccented, formsOf, slips, grammar, vague } = language;
  const MOST_WORDS = 24;
  const GUESS = 0.8; // what a word counts for when it is not quite the one that was typed
  const VAGUE = 0.2;
  const PROMINENT = 0.4; // the least strength of a word in a title, summary, category or tag
  const WORTH_SHOWING = 0.25; // of the best score, for a mechanism that lacks some of the words

  // A match has the terms that were found, and each mechanism's strength.
  const nothing = () => ({ terms: [], strengths: new Map() });
  const raise = (match, terms, strengths, factor = 1) => {
    match.terms.push(...terms);
    for (const [number, strength] of strengths) {
      const [had, has] = [match.strengths.get(number) ?? 0, strength * factor];
      match.strengths.set(number, Math.max(had, has) + 0.1 * Math.min(had, has));
    }
    return match;
  };
  const anyOf = async (range) => {
    const found = [...await index.postings(range)].sort((a, b) => b[1].size - a[1].size);
    return found.reduce((match, [term, strengths]) => raise(match, [term], strengths), nothing());
  };
  const allOf = (matches, terms) => {
    const strengths = new Map([...matches[0].strengths.keys()]
      .map((number) => [number, Math.min(...matches.map((each) => each.strengths.get(number) ?? 0))])
      .filter(([, strength]) => strength));
    return strengths.size ? { terms, strengths } : nothing();
  };
  const lookUp = async (word) => {
    if (!isUnspaced(word)) return anyOf(formsOf(word));
    const characters = [...word];
    const pairs = characters.slice(1).map((second, at) => ({ start: characters[at] + second, whole: true }));
    return allOf(await Promise.all((pairs.length ? pairs : [{ start: word }]).map(anyOf)), [word]);
  };

  const plain = (text, shown) => ({ text, shown, vague: vague.has(text), grammar: grammar.has(text) });
  // Each word has the `text` to look up, and is `shown` as typed until something changes it.
  // `changes` collects each such change, as what was typed and what it became.
  const read = async (token, changes) => {
    if (isUnspaced(token)) {
      const segments = [...new Intl.Segmenter().segment(unaccented(token))].map((each) => each.segment);
      const long = segments.some((text) => text.length > 1); // beside which one character is a particle
      return segments.map((text) => ({ text, shown: text, vague: long && text.length === 1 }));
    }
    const parts = wordsOf(token);
    const text = parts.join("");
    if (!text) return [];
    if (parts.length === 1) return [plain(text, token)];
    // A name is looked up whole, if there is one that starts so.
    if (!token.includes("-")) {
      if ((await anyOf({ start: text })).terms.length) return [{ text, shown: token }];
      changes.push([token, parts.join(" ")]);
    }
    return parts.map((part) => ({ ...plain(part, part), within: text }));
  };

  // "quick sort" also finds "quicksort", and "off by one" the tag "off-by-one".
  const join = async (words) => {
    const spans = words.flatMap((first, at) => {
      const ends = first.grammar ? [] : [at + 2, at + 3].filter((end) => end <= words.length);
      const whole = first.within && words[at - 1]?.within !== first.within ? [words.filter((each) => each.within === first.within)] : [];
      return [...ends.map((end) => words.slice(at, end)), ...whole.filter((span) => span.length > 3 || first.grammar)];
    }).filter((span) => span.every((word) => isUnspaced(word.text) === isUnspaced(span[0].text)))
      .filter((span) => span.filter((word) => /^[\d.]+$/.test(word.text)).length < 2 || span[0].within);
    const matches = await Promise.all(spans.map((span) => lookUp(span.map((word) => word.text).join(""))));
    for (const [at, { terms, strengths }] of matches.entries()) {
      for (const word of terms.length ? spans[at] : []) Object.assign(raise(word, terms, strengths, 1.2), { joined: true });
    }
  };

  // Ways to read a word that the index lacks, the likelier kinds first.
  async function* guesses({ text, shown }) {
    if (text.length > 1 && /[^\d.]/.test(text)) yield [{ ...await anyOf({ start: text }), shown: shown + "…" }];
    if (text.length < 4 || /\d/.test(text)) return;
    const respelt = async (most) => {
      // The first letter of a short word is seldom the slip: "bill" does not mean "fill".
      const near = (await index.vocabulary()).filter((other) => (text.length > 5 || other[0] === text[0])
        && other.length > 2 && !grammar.has(other) && slips(text, other, most) === most);
      return Promise.all(near.slice(0, 4).map(async (other) => ({ ...await lookUp(other), shown: other })));
    };
    yield respelt(1);
    const known = new Set((await index.vocabulary()).filter((other) => other.length > 2 && text.includes(other)));
    const halves = [...known].map((first) => [first, text.slice(first.length)])
      .filter(([first, second]) => text.startsWith(first) && known.has(second));
    const split = await Promise.all(halves.map(async (pair) => {
      const matches = await Promise.all(pair.map(lookUp));
      return { ...allOf(matches, matches.flatMap((each) => each.terms)), shown: pair.join(" ") };
    }));
    yield split.filter((match) => [...match.strengths.values()].some((strength) => strength >= PROMINENT));
    if (text.length >= 8) yield respelt(2);
  }

  // Takes the guess that best suits the query's other words. One that suits none is refused.
  const mend = async (word, sure) => {
    const fit = ({ strengths }) => {
      const fits = [...strengths].map(([number, strength]) =>
        strength * (sure.length ? sure.reduce((sum, other) => sum + (other.strengths.get(number) ?? 0), 0) : 1));
      return fits.sort((a, b) => b - a).slice(0, 3).reduce((sum, each) => sum + each, 0);
    };
    for await (const some of guesses(word)) {
      const [best] = some.map((guess) => ({ ...guess, fit: fit(guess) })).sort((a, b) => b.fit - a.fit);
      if (!best?.fit) continue;
      raise(word, best.terms, best.strengths, GUESS);
      return best.shown;
    }
  };

  const understand = async (text) => {
    const tokens = tokensOf(text).map(([token]) => token);
    const changes = [];
    const typed = (await Promise.all(tokens.slice(0, MOST_WORDS + 1).map((token) => read(token, changes)))).flat();
    const words = typed.slice(0, MOST_WORDS);
    for (const flag of ["grammar", "vague"]) {
      if (words.every((word) => word.grammar || word[flag])) for (const word of words) word[flag] = false;
    }
    await Promise.all(words.map(async (word) => Object.assign(word, word.grammar ? nothing() : await lookUp(word.text))));
    await join(words);
    const meant = words.filter((word) => !word.grammar);
    const sure = meant.filter((word) => word.terms.length && !word.vague);
    const mended = await Promise.all(meant.map((word) => {
      if (word.joined || word.terms.includes(word.text) || isUnspaced(word.text)) return "";
      return word.terms[0] ?? (vague.has(word.text) ? "" : mend(word, sure));
    }));
    for (const [at, word] of meant.entries()) {
      if (mended[at]) changes.push([word.shown, (word.shown = mended[at])]);
    }
    const found = meant.filter((word) => word.terms.length);
    return {
      words: found.some((word) => !word.vague) ? found : [], // "deadlock bug" must not list whatever says "bug"
      unknown: [...new Set(meant.filter((word) => !word.terms.length).map((word) => word.shown))],
      changes: [...new Map(changes)],
      cutAt: typed.length > MOST_WORDS && MOST_WORDS,
    };
  };

  // Rare words count for more, and so does having more of the words.
  const rank = (words, allowed) => {
    const needed = words.filter((word) => !word.vague);
    const scores = new Map();
    for (const word of [...needed, ...words.filter((each) => each.vague)]) {
      const rarity = Math.log(1 + index.size / word.strengths.size) * (word.vague ? VAGUE : 1);
      for (const [number, strength] of word.strengths) {
        if (!scores.has(number) && !word.vague && allowed(number)) scores.set(number, { number, sum: 0, count: 0 });
        const entry = scores.get(number);
        if (entry) Object.assign(entry, { sum: entry.sum + rarity * strength, count: entry.count + !word.vague });
      }
    }
    const score = ({ sum, count }) => sum * (count + 1);
    const ranked = [...scores.values()].sort((a, b) => score(b) - score(a) || a.number - b.number);
    return ranked.filter((each) => each.count === needed.length || score(each) >= WORTH_SHOWING * score(ranked[0]))
      .map((each) => each.number);
  };

  // `filters` are pairs of a name and a value. With no text, they alone decide.
  return async (text, filters) => {
    const [query, ...sets] = await Promise.all([understand(text), ...filters.map((each) => index.having(...each))]);
    const allowed = (number) => sets.every((each) => each.has(number));
    const numbers = text ? rank(query.words, allowed) : [...sets[0].keys()].filter(allowed);
    return { ...query, numbers };
  };
};

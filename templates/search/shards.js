// Reads the index, a piece at a time. Mechanisms are numbered through all the shards.
document.currentScript.data = async (contents, json) => {
  let size = 0;
  const heads = await Promise.all(contents.shards.map((label) => json(`${label}/head.json`, "no-cache")));
  const shards = heads.map((head, at) => {
    const files = {};
    const file = (name) => (files[name] ??= json(`${contents.shards[at]}/${name}.${head.version}.json`));
    return { ...head, file, offset: (size += head.size) - head.size };
  });

  // For each term that `worth` values, among those that start so: each mechanism's strength, to 1.
  const postings = async ({ start, whole, worth = () => 1 }) => {
    const end = whole ? start : start + "\uffff";
    const loaded = await Promise.all(shards.flatMap(({ firsts, file, offset }) => firsts.flatMap((first, at) =>
      first > end || firsts[at + 1] <= start ? [] : file(`terms-${at}`).then((piece) => [piece, offset]))));
    const found = new Map();
    for (const [piece, offset] of loaded) {
      for (const term in piece) {
        const share = term >= start && term <= end && worth(term);
        if (!share) continue;
        if (!found.has(term)) found.set(term, new Map());
        const strengths = found.get(term);
        let number = offset;
        for (const posting of piece[term]) {
          number += Math.floor(posting / contents.strengths);
          strengths.set(number, share * (posting % contents.strengths) / contents.strengths);
        }
      }
    }
    return found;
  };

  const card = async (number) => {
    const { file, offset } = shards.findLast((shard) => shard.offset <= number);
    return (await file(`cards-${Math.floor((number - offset) / contents.cards)}`))[(number - offset) % contents.cards];
  };

  // The mechanisms with this category, access or id.
  const having = async (name, value) => {
    const start = `=${name}=${value}`;
    return (await postings({ start, whole: true })).get(start) ?? new Map();
  };

  // Every word, with the common ones of any shard first.
  let words;
  const vocabulary = () => (words ??= Promise.all(shards.map(({ file }) => file("words"))).then((texts) => {
    const [lists, all] = [texts.map((text) => text.split(" ")), new Set()];
    for (let at = 0; lists.some((list) => at < list.length); at++) for (const list of lists) all.add(list[at] ?? "");
    return [...all];
  }));

  return { size, postings, card, having, vocabulary };
};

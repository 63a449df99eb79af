// The reader's one draft for a mechanism, and the earlier ones that it replaced, in local storage.
import { difference } from "./text.js";

const MOST_EARLIER = 20;
const WORTH_KEEPING = 12; // characters

// By the case's folder, since one host may have several sites. site.js looks for these keys too.
const keyOf = (id) => `failuremap-draft:${new URL(`../${id}/`, location).pathname}`;

// A browser may refuse storage, or have none left.
const read = (key) => {
  try { return localStorage.getItem(key); } catch { return null; }
};
const write = (key, text) => {
  try {
    if (text === null) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    return true;
  } catch { return false; }
};

const replacesMost = (...texts) => {
  const [old, text] = texts.map((each) => each.replace(/\s/g, ""));
  const { from, to } = difference(old, text);
  return to - from > Math.max(WORTH_KEEPING, old.length / 2);
};

export class Draft {
  #key;
  #original;
  #stored; // what this tab last saw in storage
  #unstored; // the earlier drafts, while storage refuses them
  saved = true;

  // `onElsewhere` is called when another tab has changed the draft.
  constructor(record, onElsewhere) {
    const [key, ...others] = Object.values(record.variants).map(keyOf);
    this.#key = key;
    this.#original = record.implementations.failure.source;
    this.#read();
    for (const other of others) { // each case once had a draft of its own
      const text = read(other);
      if (text === null) continue;
      if (this.touched) this.#setAside(text);
      else this.keep(text);
      if (this.saved && !this.#unstored) write(other, null);
    }
    addEventListener("storage", (event) => {
      if (!event.key?.startsWith(key)) return;
      if (this.saved) this.#read();
      onElsewhere();
    });
    addEventListener("beforeunload", (event) => {
      if ((this.touched && !this.saved) || this.#unstored?.length) event.preventDefault();
    });
  }

  get touched() {
    return this.text !== this.#original;
  }

  get earlier() {
    return this.#unstored ?? JSON.parse(read(`${this.#key}earlier`)) ?? [];
  }

  keep(text) {
    if (text === this.text) return;
    const unseen = read(this.#key); // a tab that was asleep has missed what the others wrote
    if (unseen !== null && unseen !== this.#stored) this.#setAside(unseen);
    if (replacesMost(this.text, text)) this.#setAside(this.text);
    this.#store(text);
  }

  reset() {
    this.#setAside(this.text);
    this.#store(this.#original);
  }

  // The present draft goes to the far end, so that repeating this visits them all.
  restore() {
    const { earlier } = this;
    const text = earlier.pop();
    this.#storeEarlier([this.text, ...earlier]);
    this.#store(text);
  }

  #read() {
    this.#stored = read(this.#key);
    this.text = this.#stored ?? this.#original;
  }

  #store(text) {
    this.text = text;
    this.saved = write(this.#key, this.touched ? text : null);
    this.#stored = read(this.#key);
    if (this.saved && this.earlier.includes(text)) this.#storeEarlier(this.earlier.filter((each) => each !== text));
  }

  #setAside(text) {
    this.#storeEarlier([...this.earlier.filter((each) => each !== text), text]);
  }

  #storeEarlier(texts) {
    const kept = texts.filter((each) => each.trim() && each !== this.#original).slice(-MOST_EARLIER);
    this.#unstored = write(`${this.#key}earlier`, kept.length ? JSON.stringify(kept) : null) ? undefined : kept;
  }
}

// The playground's editor and results. Loaded when "Try your fix" is pressed.
import { Runner } from "./runner.js";

const INDENT = "    ";
const ROW_TAGS = /^(tr|th|td|mark|details|summary|small|div|samp)$/;
const KEYS = "Ctrl+Enter runs. Ctrl+] and Ctrl+[ change the indent. Tab leaves the editor.";

const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

// A row comes from where the reader's code runs, so only the table's own markup is taken from it.
const rebuilt = (node) => ROW_TAGS.test(node.localName)
  ? make(node.localName, node.className ? { className: node.className } : {}, ...[...node.childNodes].map(rebuilt))
  : node.textContent;
const tableRow = (html) => rebuilt(make("template", { innerHTML: html }).content.firstChild);

const loadStyle = () => new Promise((onload, onerror) => {
  const link = make("link", { rel: "stylesheet", href: new URL("style.css", import.meta.url), onload, onerror });
  document.querySelector("link[rel=stylesheet]").after(link); // before custom.css, which has the last word
});

const loadCase = async () => {
  const response = await fetch("case.json", { cache: "no-cache" });
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
};

// A browser may refuse storage. The key is the case's folder, since one host may have several sites.
const draft = {
  key: `failuremap-draft:${new URL(".", location).pathname}`,
  read() {
    try { return localStorage.getItem(this.key); } catch { return null; }
  },
  keep(text) {
    try {
      if (text === null) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, text);
      return true;
    } catch { return false; }
  },
};

// Unlike setting the value, this keeps the browser's undo history.
const type = (area, text) => {
  if (document.execCommand(text ? "insertText" : "delete", false, text)) return;
  area.setRangeText(text, area.selectionStart, area.selectionEnd, "end");
  area.dispatchEvent(new Event("input"));
};

const lineStart = (text, at) => text.slice(0, at).lastIndexOf("\n") + 1;

const breakLine = (area) => {
  const before = area.value.slice(lineStart(area.value, area.selectionStart), area.selectionStart);
  type(area, "\n" + /^[ \t]*/.exec(before)[0] + (/^[^#]*:\s*$/.test(before) ? INDENT : ""));
};

const shiftLines = (area, deeper) => {
  const { value, selectionStart: from, selectionEnd: to } = area;
  const start = lineStart(value, from);
  const end = (value + "\n").indexOf("\n", Math.max(from, to - 1));
  const lines = value.slice(start, end);
  const shifted = lines.split("\n").map((line) => (deeper ? INDENT + line : line.replace(/^( {1,4}|\t)/, ""))).join("\n");
  if (shifted === lines) return;
  area.setSelectionRange(start, end);
  type(area, shifted);
  const caret = Math.max(start, from + shifted.length - lines.length);
  area.setSelectionRange(...(from === to ? [caret, caret] : [start, start + shifted.length]));
};

// Builds the playground after its heading, and gives the text area.
export async function open(heading) {
  const [caseJson] = await Promise.all([loadCase(), loadStyle()]);
  const { fixtures, implementations: { failure } } = JSON.parse(caseJson);
  const count = failure.observations.length;
  const kept = draft.read();

  const area = make("textarea", {
    value: kept ?? failure.source, ariaLabel: "Your fix, in Python", name: "fix", dir: "ltr", wrap: "off",
    spellcheck: false, autocapitalize: "off", autocomplete: "off",
  });
  area.setAttribute("autocorrect", "off");
  area.setAttribute("aria-describedby", "playground-keys");
  area.setSelectionRange(0, 0);
  const gutter = make("pre", { ariaHidden: "true" });
  const saved = make("small");
  const reset = make("button", {}, "Reset");
  const run = make("button", { className: "primary" }, "Run");
  const status = make("p", { role: "status" });
  const progress = make("span", { className: "note" });
  const output = make("samp");
  const printed = make("details", { className: "note", hidden: true },
    make("summary", {}, fixtures ? "Printed while loading" : "Printed by the script"), output);
  const columns = ["Boundary fixture", ...(fixtures ? ["Input"] : []), "Actual", "Expected", "Outcome"];
  const rows = make("tbody");
  const results = make("div", { className: "panel scroll", tabIndex: 0, hidden: true },
    make("table", { className: "results", ariaLabel: "Results of your fix" },
      make("thead", {}, make("tr", {}, ...columns.map((name) => make("th", {}, name)))), rows));

  heading.parentElement.className = "run playground";
  heading.nextElementSibling.replaceWith(
    make("div", { className: "panel" },
      make("p", { className: "bar" }, make("span", {}, "fix.py"), saved, reset),
      make("div", { className: "editor" }, gutter, area)),
    make("p", { className: "note", id: "playground-keys" }, KEYS),
    make("div", { className: "controls" }, run, status, progress), printed, results);

  const say = (text, className = "") => {
    Object.assign(status, { textContent: text, className });
    progress.textContent = "";
  };
  let running = false;
  let announced = false; // later workers start unannounced, so that the last verdict stays
  const runtime = heading.dataset.cdn ?? new URL("../pyodide/", import.meta.url).href;
  const runner = new Runner(caseJson, runtime, Number(heading.dataset.timeout), (bytes) => {
    if (running || !announced) progress.textContent = `${(bytes / 1e6).toFixed(1)} MB`;
  });
  const sayError = (error) => (error.outcome === "stopped" ? say("Stopped.") : say(`${error.message}. Run tries again.`, "bad"));

  const layOut = () => {
    const lines = area.value.split("\n").length;
    gutter.textContent = Array.from({ length: lines }, (_, at) => at + 1).join("\n");
    area.rows = Math.min(Math.max(lines + 1, 8), 24);
    gutter.scrollTop = area.scrollTop;
  };
  let undone = null; // the draft that Reset took away
  const changed = () => {
    const untouched = area.value === failure.source;
    const safe = draft.keep(untouched ? null : area.value);
    saved.textContent = untouched ? "" : safe ? "Draft saved in this browser" : "This browser does not save the draft";
    reset.textContent = undone === null ? "Reset" : "Undo reset";
    layOut();
  };
  let warm = true; // whether the next run's Python has been asked for
  area.oninput = () => {
    undone = null;
    changed();
    if (!warm && !running) runner.prepare().catch(() => {}); // Run tries again, and reports it
    warm = true;
  };
  area.onscroll = () => (gutter.scrollTop = area.scrollTop);
  reset.onclick = () => {
    if (undone === null && area.value === failure.source) return;
    [area.value, undone] = undone === null ? [failure.source, area.value] : [undone, null];
    changed();
  };

  const start = async () => {
    if (running) return;
    running = announced = true;
    run.textContent = "Stop";
    results.hidden = printed.hidden = true;
    rows.replaceChildren();
    say("Starting Python…");
    try {
      let fault;
      for await (const answer of runner.run(area.value)) {
        if (answer.doing) say(answer.doing);
        if (answer.fault) fault = answer.fault + (answer.line ? ` (line ${answer.line})` : "");
        if (answer.printed) [output.textContent, printed.hidden] = [answer.printed, false];
        for (const html of answer.rows ?? []) rows.append(tableRow(html));
        results.hidden = !rows.firstChild;
      }
      const passed = rows.querySelectorAll("tr:not(.bad)").length;
      say(fault ?? `${passed} of ${count} passed`, !fault && passed === count ? "fixed" : "bad");
    } catch (error) {
      sayError(error);
    }
    running = warm = false;
    run.textContent = "Run";
  };
  run.onclick = () => (running ? runner.stop() : start());

  area.onkeydown = (event) => {
    // Some keyboards type a bracket with AltGr, which reads as Ctrl+Alt.
    if (event.isComposing || event.altKey) return;
    const command = event.ctrlKey || event.metaKey;
    if (event.key === "Enter") command ? start() : breakLine(area);
    else if (command && (event.key === "]" || event.key === "[")) shiftLines(area, event.key === "]");
    else return;
    event.preventDefault();
  };

  changed();
  heading.scrollIntoView();
  say("Loading Python…");
  runner.prepare()
    .then(() => announced || say("Ready."), (error) => announced || sayError(error))
    .finally(() => (announced = true));
  return area;
}

// The search box's results. Loaded when the box is first used.
(() => {
  const box = document.querySelector("[role=search] input");
  const form = box.form;
  const folder = new URL(".", form.action);
  const ownPage = Boolean(form.closest("main"));
  const FROM_DISK = "Search is off: it needs a web server, and this page was opened from disk. A case id still works.";
  const MISSING = "Search is off: its files could not be loaded.";

  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const choice = (name, ariaLabel, options) =>
    make("select", { name, ariaLabel }, ...options.map(([value, text]) => new Option(text, value)));
  const category = choice("category", "Category", [["", "Every category"]]);
  const access = choice("access", "Access", [
    ["", "Any access"], ["open", "Open repair"], ["members", "Repair for members"], ["none", "No verified repair"],
  ]);
  const status = make("p", { role: "status" });
  const list = make("ol");
  const more = make("button", { type: "button", hidden: true }, "Show more");
  const panel = make("div", { className: "found", tabIndex: -1 }, make("div", {}, category, access), status, list, more);
  form.append(panel);

  // Data comes in scripts, which a page may load from disk.
  const loaded = {};
  let pagePattern; // from the contents, which load before any id is known
  const data = (name) => (loaded[name] ??= new Promise((resolve, reject) => {
    const script = make("script", { src: new URL(name + ".js", folder), onerror: reject });
    script.onload = () => {
      pagePattern ??= script.data.page;
      resolve(script.data);
    };
    document.head.append(script);
  }));

  // "fa-41" finds FA-00041, unless the archive has an FA-41.
  const findId = async (text) => {
    const typed = /^([a-z]+)-(\d+)$/i.exec(text);
    if (!typed) return;
    const files = (await data("contents")).ids;
    const ending = text.slice(-2);
    const keys = ["all", ending, ending.replace("-", "0")].filter((key) => files.includes(key));
    const ids = (await Promise.all(keys.map((key) => data("ids-" + key)))).join(" ");
    const match = (id) => new RegExp(`\\b${id}\\b`, "i").exec(ids)?.[0];
    return match(text) ?? match(`${typed[1]}-0*${typed[2].replace(/^0+/, "")}`);
  };
  const casePage = (id) => new URL("../" + pagePattern.replace("{id}", id), folder);

  // Pagefind takes a lost piece of its index for no matches, so its requests are watched.
  // That is why it runs here and not in a worker.
  let lost = false;
  const unwatched = fetch;
  window.fetch = async (address, options) => {
    let response;
    try {
      return (response = await unwatched(address, options));
    } finally {
      lost ||= !response?.ok && String(address).includes(".pf_");
    }
  };

  let engine;
  const start = async () => {
    const shards = (await data("contents")).shards.map((name) => new URL(name + "/", folder).href);
    if (!shards.length) return { search: () => ({ results: [] }) };
    const pagefind = await import(shards[0] + "pagefind.js");
    await pagefind.options({ basePath: shards[0], baseUrl: "/", noWorker: true });
    await pagefind.init();
    await Promise.all(shards.slice(1).map((shard) => pagefind.mergeIndex(shard, { baseUrl: "/" })));
    return pagefind;
  };

  // Only ever text: nothing from the index is read as HTML.
  const row = (id, title, summary = "") =>
    make("li", {}, make("a", { href: casePage(id) },
      make("b", {}, title), " ", make("span", { className: "id" }, id), " ", make("span", {}, summary)));

  let latest = 0;
  const update = async () => {
    const turn = ++latest;
    const text = box.value.trim();
    const filters = Object.fromEntries([category, access].filter((s) => s.value).map((s) => [s.name, s.value]));
    const show = (message, rows = []) => {
      if (turn !== latest) return;
      status.textContent = message;
      list.replaceChildren(...rows);
      more.hidden = true;
    };
    try {
      const id = await findId(text);
      if (id) return show("Press Enter to open this case.", [row(id, "Go to case")]);
      if (location.protocol === "file:") return show(FROM_DISK);
      const { skipped } = await data("contents");
      const words = text.replace(new RegExp(`(?<![\\p{L}\\p{N}_])(${skipped})(?![\\p{L}\\p{N}_])`, "giu"), " ").trim();
      if (!words && !Object.keys(filters).length) return show("Type a few words, or a case id.");
      if (!engine) status.textContent = "Searching…";
      const { results } = await (await (engine ??= start())).search(words || null, { filters });
      if (lost) return show(MISSING);
      const showFirst = async (count) => {
        const pages = await Promise.all(results.slice(0, count).map((result) => result.data()));
        const total = `${results.length.toLocaleString("en")} mechanism${results.length === 1 ? "" : "s"}`;
        show(results.length ? total : "No mechanism matches.",
          pages.map((page) => row(...JSON.parse(decodeURIComponent(page.raw_url)))));
        if (turn !== latest) return;
        more.hidden = count >= results.length;
        more.onclick = () => showFirst(count + 20).then(
          () => list.children[count]?.firstChild.focus(), () => show(MISSING));
      };
      await showFirst(ownPage ? 20 : 5);
    } catch {
      show(MISSING);
    }
  };

  const remember = () => ownPage && history.replaceState(null, "", "?" + new URLSearchParams(new FormData(form)));
  let timer;
  form.oninput = () => {
    panel.hidden = false;
    clearTimeout(timer);
    timer = setTimeout(() => (remember(), update()), 120);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const id = await findId(box.value.trim()).catch(() => null);
    if (id) location.assign(casePage(id));
    else if (ownPage) form.oninput();
    else form.submit();
  };
  form.onkeydown = (event) => {
    const stops = [box, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && stops.includes(event.target)) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Escape" && !ownPage && !panel.hidden) {
      event.preventDefault(); // or the box is cleared, which opens the panel again
      box.focus();
      panel.hidden = true;
    }
  };
  if (!ownPage) {
    // Not `:focus-within`: Safari gives no focus to a link that is clicked.
    const follow = (event) => (panel.hidden = !form.contains(event.target));
    addEventListener("focusin", follow);
    addEventListener("pointerdown", follow);
  }

  (async () => {
    const asked = new URLSearchParams(ownPage ? location.search : "");
    box.value ||= asked.get("q") ?? "";
    try {
      category.append(...(await data("contents")).categories.map(([slug, name]) => new Option(name, slug)));
      for (const select of [category, access]) {
        select.value ||= asked.get(select.name) ?? "";
        select.selectedIndex = Math.max(0, select.selectedIndex);
      }
      // An id sent before this script had loaded. Not on Back, which could then never pass.
      const fresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
      const id = fresh && await findId(asked.get("q")?.trim() ?? "");
      if (id) return location.replace(casePage(id));
    } catch {
      return void (status.textContent = MISSING);
    }
    update();
  })();
})();

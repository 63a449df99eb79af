// Reloads the page when the preview has a new site, and shows the last build's problems.
// It polls: a stream held open by each tab would use up the browser's six connections to a host.
(() => {
  const version = document.currentScript.dataset.version;
  let panel = null;
  let shown = "";

  // Styled through properties, which the pages' security policy allows.
  function element(tag, style, ...children) {
    const made = document.createElement(tag);
    made.style.cssText = style;
    made.append(...children);
    return made;
  }

  function show({ errors, warnings, problems }) {
    panel?.remove();
    if (!problems.length) return;
    const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
    const behind = version ? " This is the last site that built." : "";
    const headline = errors
      ? `The build failed with ${counted(errors, "error")}.${behind}`
      : counted(warnings, "warning");
    const more = errors + warnings - problems.length;
    const text = [...problems, ...(more ? [`The terminal has ${more} more.`] : [])].join("\n\n");
    panel = element(
      "details",
      `position: fixed; inset: auto 0 0; z-index: 1000; max-height: 60vh; overflow: auto;
       margin: 0; padding: 12px 20px; font: 14px/1.5 ui-monospace, monospace;
       color: #fff; background: ${errors ? "#6b1414" : "#594400"}`,
      element("summary", "color: inherit; font-weight: bold; cursor: pointer", headline),
      element("div", "margin-top: 12px; white-space: pre-wrap; overflow-wrap: anywhere", text),
    );
    panel.id = "preview-problems";
    panel.open = errors > 0;
    panel.setAttribute("aria-live", "polite");
    document.body.append(panel);
  }

  async function poll() {
    let wait = document.hidden ? 1000 : 250;
    try {
      const text = await (await fetch("/.preview/status")).text();
      const status = JSON.parse(text);
      if (status.version && status.version !== version) return location.reload();
      if (text !== shown) show(status);
      shown = text;
    } catch {
      wait = 2000; // the preview has stopped, and may be started again
    }
    setTimeout(poll, wait);
  }

  poll();
})();

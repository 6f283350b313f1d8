"use strict";
// Keeps a served page current, in place. A page takes part through one element:
//
//   <div id="live" data-source="/address" data-seconds="3"> ... </div>
//
// The address is fetched every so many seconds, until an answer's #live has no data-source. Only
// what the server has changed is touched, so scroll, focus, selection and open rows stay. Give an
// id to whatever can move or vanish, such as a row, so that its state follows it.
//
// This script runs before the page's own, which may listen on `document` for two events:
// "live:fetched", whose `detail` is the new #live, still to be sorted or filtered as the reader
// chose; and "live:updated".
(() => {
  const live = document.getElementById("live");
  if (!live?.dataset.source) return;
  const ANSWER_SECONDS = 15;

  // Each element as the server last sent it. Where the page differs from that, its reader did it.
  const served = new WeakMap();
  function remember(element, sent = element) {
    const attributes = new Map([...sent.attributes].map(({ name, value }) => [name, value]));
    served.set(element, { attributes, html: sent.outerHTML });
  }
  const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
  const rememberAll = (top) => [top, ...top.querySelectorAll("*")].forEach((one) => remember(one));
  rememberAll(live);

  // A form that is being filled in stays whole, so it still tells the server what its reader saw.
  const begun = new WeakSet();
  live.addEventListener("input", ({ target }) => begun.add(target.form ?? target));

  function update(fresh) {
    const coming = new WeakMap();
    const callbacks = {
      beforeNodeMorphed(node, next) {
        if (!isElement(node)) return true;
        const agree = (name) => node.getAttribute(name) === next.getAttribute(name);
        if (begun.has(node) && ["id", "name", "action"].every(agree)) return false;
        if (begun.delete(node)) served.delete(node);
        coming.set(node, next);
        return served.get(node)?.html !== next.outerHTML;
      },
      beforeAttributeUpdated(name, node) {
        if (!served.has(node) || (name === "value" && node.matches("textarea"))) return true;
        const before = served.get(node).attributes.get(name) ?? null;
        return before !== coming.get(node).getAttribute(name);
      },
      afterNodeMorphed: (node, next) => isElement(node) && remember(node, next),
      afterNodeAdded: (node) => isElement(node) && rememberAll(node),
    };
    document.dispatchEvent(new CustomEvent("live:fetched", { detail: fresh }));
    Idiomorph.morph(live, fresh, { callbacks });
    document.dispatchEvent(new CustomEvent("live:updated"));
  }

  const notice = document.body.appendChild(document.createElement("p"));
  notice.id = "paused";
  notice.setAttribute("role", "status");
  let heard = new Date();
  function pause(reason) {
    const since = `This page is as it was at ${heard.toLocaleTimeString()}.`;
    const text = reason ? `Updates have paused: ${reason}. ${since}` : "";
    if (notice.textContent !== text) notice.textContent = text;
    document.body.classList.toggle("paused", Boolean(reason));
  }

  let shown;
  // Returns what stands in the way of an update, if anything does.
  async function fetchUpdate() {
    let answer, text;
    try {
      const signal = AbortSignal.timeout(1000 * ANSWER_SECONDS);
      answer = await fetch(live.dataset.source, { signal });
      text = await answer.text();
    } catch {
      return "the server does not answer";
    }
    if (answer.status >= 500) return "the server has a problem";
    if (text !== shown) {
      const page = new DOMParser().parseFromString(text, "text/html");
      const fresh = answer.ok && page.getElementById("live");
      if (!fresh) return "the server no longer offers this page, so reload it";
      update(fresh);
      shown = text;
    }
    heard = new Date();
  }

  let wake;
  document.addEventListener("visibilitychange", () => wake?.());
  // An optional <label id="pause" hidden> with a checkbox, outside #live, lets a reader pause.
  const choice = document.getElementById("pause");
  choice?.removeAttribute("hidden");
  choice?.addEventListener("change", () => wake?.());

  (async () => {
    while (live.dataset.source) {
      await new Promise((done) => setTimeout((wake = done), 1000 * (live.dataset.seconds ?? 3)));
      if (choice?.control.checked) pause("you asked for that");
      else if (!document.hidden) pause(await fetchUpdate());
    }
    choice?.setAttribute("hidden", "");
  })();
})();

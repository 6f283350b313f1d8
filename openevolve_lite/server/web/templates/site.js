"use strict";
// Every page works without this script, which only saves a paste and a reload.

// A personal link has its token after the #. Move it into the form, and out of the address bar.
function useLink() {
  const form = document.getElementById("enter");
  if (!form || !location.hash) return;
  form.elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  if ("automatic" in form.dataset) form.submit();
}
useLink();
addEventListener("hashchange", useLink);

// Puts a newer #live in place of the old, where the reader's focus and scrolling carry over.
function replaceLive(old, fresh) {
  const stops = (root) => [...root.querySelectorAll("a, summary, [tabindex]")];
  const nameOf = (stop) => stop.getAttribute("href") ?? stop.ariaLabel ?? stop.tagName;
  const focused = old.contains(document.activeElement) && nameOf(document.activeElement);
  const scrolled = new Map(stops(old).map((s) => [nameOf(s), [s.scrollLeft, s.scrollTop]]));
  old.replaceWith(fresh);
  for (const stop of fresh.querySelectorAll("[tabindex]")) {
    stop.scrollTo(...(scrolled.get(nameOf(stop)) ?? [0, 0]));
  }
  stops(fresh).find((stop) => nameOf(stop) === focused)?.focus({ preventScroll: true });
}

async function keepCurrent() {
  const pause = document.getElementById("pause");
  pause.hidden = false;
  let shown;
  for (;;) {
    const live = document.getElementById("live");
    await new Promise((wake) => setTimeout(wake, "eager" in live.dataset ? 700 : 3000));
    const reading = live.querySelector("details[open]") || !getSelection().isCollapsed;
    if (document.hidden || pause.control.checked || reading) continue;
    // A server that is restarting is simply asked again.
    const text = await fetch(live.dataset.source).then((r) => r.ok && r.text()).catch(() => null);
    if (!text || text === shown) continue;
    shown = text;
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("live");
    if (fresh && !fresh.isEqualNode(live)) replaceLive(live, fresh);
  }
}
if (document.getElementById("live")) keepCurrent();

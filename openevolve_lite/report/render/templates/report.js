"use strict";
// Text only ever enters the page as text nodes, so none of it can become markup.

let shelf;

// The format is described in shelf.py.
async function openShelf() {
  const packed = atob(document.getElementById("shelf").textContent);
  const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function unpack(place) {
  const [lines, texts] = await (shelf ??= openShelf());
  let at = 0;
  return texts[place].map((step) => lines[(at += step)]).join("\n");
}

const TINTS = {
  diff: (line) => ({ "+": "added", "-": "removed", "@": "remark" })[line[0]],
  code: (line) => (/^\s*(#|\/\/|;)/.test(line) ? "remark" : undefined),
};

async function show(block) {
  if (block.dataset.shown || block.closest("details:not([open])")) return;
  block.dataset.shown = "yes";
  if (block.dataset.shelf) block.textContent = await unpack(block.dataset.shelf);
  const tint = TINTS[block.className];
  if (!tint) return;
  const lines = document.createElement("code");
  for (const line of block.textContent.split(/(?<=\n)/)) {
    const span = lines.appendChild(document.createElement("span"));
    span.className = tint(line) ?? "";
    span.textContent = line;
  }
  block.replaceChildren(lines);
}

// Those without a value come last, whichever the direction.
function reorder(elements, valueOf, direction) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const order = (a, b) => (typeof a === "string" ? compare(a, b) : a - b);
  const pairs = elements.map((element) => [valueOf(element), element]);
  pairs.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || direction * order(a, b) || 0);
  for (const [, element] of pairs) element.parentNode.append(element);
  pairs[0]?.[1].closest(".scroll, .steps")?.scrollTo({ top: 0 });
}

function sortBy(heading) {
  const table = heading.closest("table");
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const valueOf = (row) => {
    const cell = row.cells[heading.cellIndex];
    return "value" in cell.dataset ? parseFloat(cell.dataset.value) : cell.textContent.trim();
  };
  reorder([...table.tBodies[0].rows], valueOf, ascending ? 1 : -1);
}

const showAll = (parent) => parent.querySelectorAll("pre").forEach(show);
showAll(document);
document.addEventListener("toggle", (event) => showAll(event.target), true);

for (const button of document.querySelectorAll(".sortable th button")) {
  button.addEventListener("click", () => sortBy(button.parentNode));
}

const steps = [...document.querySelectorAll(".step")];
document.getElementById("by-gain")?.addEventListener("click", ({ target }) => {
  const byGain = target.getAttribute("aria-pressed") !== "true";
  target.setAttribute("aria-pressed", byGain);
  reorder(steps, (step) => (byGain ? parseFloat(step.dataset.gain) : 0), -1);
});

document.getElementById("find")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const row of document.querySelectorAll("#cases tbody tr")) {
    row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
  }
});

// A table that is wider than its box says so, since a phone shows no scroll bar.
for (const box of document.querySelectorAll(".scroll")) {
  const sign = document.createElement("p");
  sign.className = "more";
  sign.textContent = "Scroll sideways for more columns \u2192";
  box.before(sign);
  const check = () => (sign.hidden = box.scrollWidth <= box.clientWidth + 1);
  check();
  new ResizeObserver(check).observe(box);
}

// A served page keeps itself current, but not under the eyes of a reader who has opened something.
if (document.body.dataset.refresh) {
  const inUse = () =>
    document.querySelector("details[open]") || document.getElementById("find")?.value;
  setInterval(() => inUse() || location.reload(), 1000 * document.body.dataset.refresh);
}

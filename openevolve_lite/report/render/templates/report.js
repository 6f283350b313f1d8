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

function element(parent, tag, text = "", className = "") {
  const child = Object.assign(document.createElement(tag), { textContent: text, className });
  return parent.appendChild(child);
}

// A match as a table. Turns in a row that have the same moves and the same rule share a line.
function showMatch(match) {
  const payoffs = match.closest("table").dataset.payoffs.split(" ").map(Number);
  const [lines, flips] = [match.dataset.lines, match.dataset.flips].map((runs) =>
    [...runs.matchAll(/(\d+)x(\d+)/g)].flatMap(([, value, times]) => Array(+times).fill(+value)),
  );
  const { trace } = match.dataset;
  const table = element(match, "table", "", "turn-by-turn");
  const headings = element(table.createTHead(), "tr");
  for (const title of ["Turn", "Winner", "Other", "Totals"]) element(headings, "th", title);
  if (lines.some(Boolean)) element(headings, "th", "The rule that made the winner's move", "why");
  const body = table.createTBody();
  const totals = [0, 0];
  for (let first = 0, turn = 0; turn < trace.length; turn++) {
    const outcome = "RSTP".indexOf(trace[turn]);
    totals[0] += payoffs[outcome];
    totals[1] += payoffs[[0, 2, 1, 3][outcome]];
    if ([trace, lines, flips].every((each) => each[turn + 1] === each[turn])) continue;
    const row = element(body, "tr");
    element(row, "td", first === turn ? turn + 1 : `${first + 1}\u2013${turn + 1}`);
    for (const [bit, side] of [[2, "we"], [1, "they"]]) {
      const cell = element(row, "td");
      element(cell, "b", outcome & bit ? "D" : "C", outcome & bit ? side : "cooperates");
      if (flips[turn] & bit) element(cell, "small", "by noise");
    }
    element(row, "td", totals.map((total) => Number(total.toFixed(2))).join(" : "));
    if (lines[turn]) {
      const why = element(row, "td", "", "why");
      element(why, "small", `line ${lines[turn]}`);
      element(why, "code", document.getElementById(`line-${lines[turn]}`).textContent);
    }
    first = turn + 1;
  }
}

const showAll = (parent) => parent.querySelectorAll("pre").forEach(show);
showAll(document);
function onToggle({ target }) {
  showAll(target);
  if (target.matches(".match[open]") && !target.querySelector("table")) showMatch(target);
}
document.addEventListener("toggle", onToggle, true);

// A point of the front opens its program, and closes the others.
for (const link of document.querySelectorAll("#front svg a")) {
  link.addEventListener("click", () => {
    const chosen = document.querySelector(link.getAttribute("href"));
    for (const each of document.querySelectorAll("#front details")) each.open = each === chosen;
  });
}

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
  for (const row of document.querySelector("#cases tbody").rows) {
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

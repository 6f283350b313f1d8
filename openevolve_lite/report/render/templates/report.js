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
  if (block.firstElementChild || block.closest("details:not([open])")) return;
  const text = block.dataset.shelf ? await unpack(block.dataset.shelf) : block.textContent;
  const tint = TINTS[block.className];
  const lines = document.createElement(tint ? "code" : "span");
  if (!tint) lines.textContent = text;
  else for (const line of text.split(/(?<=\n)/)) element(lines, "span", line, tint(line));
  block.replaceChildren(lines);
}

// Those without a value come last, whichever the direction.
function reorder(elements, valueOf, direction) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const order = (a, b) => (typeof a === "string" ? compare(a, b) : a - b);
  const pairs = [...elements].map((element) => [valueOf(element), element]);
  pairs.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || direction * order(a, b) || 0);
  for (const [, element] of pairs) element.parentNode.append(element);
}

function sortTable(table, column, order) {
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  table.tHead.rows[0].cells[column].setAttribute("aria-sort", order);
  const valueOf = ({ cells: { [column]: cell } }) =>
    "value" in cell.dataset ? parseFloat(cell.dataset.value) : cell.textContent.trim();
  reorder(table.tBodies[0].rows, valueOf, order === "ascending" ? 1 : -1);
}

function sortSteps(page, byGain) {
  page.querySelector("#by-gain")?.setAttribute("aria-pressed", byGain);
  const valueOf = (step) => parseFloat(byGain ? step.dataset.gain : step.id.slice("step-".length));
  reorder(page.querySelectorAll(".step"), valueOf, byGain ? -1 : 1);
}

function findCases(page) {
  const wanted = document.getElementById("find")?.value.trim().toLowerCase() ?? "";
  for (const row of page.querySelector("#case-table")?.tBodies[0].rows ?? []) {
    row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
  }
}

function element(parent, tag, text = "", className = "") {
  const child = Object.assign(document.createElement(tag), { textContent: text, className });
  return parent.appendChild(child);
}

// A match as a table. Turns in a row that have the same moves and the same rule share a line.
function showMatch(match) {
  const payoffs = match.closest("[data-payoffs]").dataset.payoffs.split(" ").map(Number);
  const runs = [...match.dataset.lines.matchAll(/(\d+)x(\d+)/g)];
  const lines = runs.flatMap(([, line, times]) => Array(+times).fill(+line));
  // A small letter means that noise flipped the winner's move, and a ' after it, the other's.
  const marked = match.dataset.trace.match(/.'?/g);
  const trace = marked.map((turn) => turn[0].toUpperCase());
  const flips = marked.map((turn, at) => 2 * (turn[0] !== trace[at]) + (turn.length > 1));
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

function fillIn(parent) {
  parent.querySelectorAll("pre").forEach(show);
  for (const match of document.querySelectorAll(".match[open]")) {
    if (!match.querySelector("table")) showMatch(match);
  }
}

const widths = new ResizeObserver((changes) => {
  for (const { target: box } of changes) {
    box.toggleAttribute("data-wide", box.scrollWidth > box.clientWidth + 1);
  }
});

function prepare() {
  shelf = undefined;
  fillIn(document);
  for (const box of document.querySelectorAll(".scroll")) widths.observe(box);
}
prepare();

// The code opens at its first part that has a worth, since what comes before only sets it up.
const firstPart = document.querySelector(".passage:has(aside)");
firstPart?.parentNode.scrollBy(0, firstPart.offsetTop - firstPart.parentNode.firstElementChild.offsetTop);

// Listeners are on the document, since a served page gains and loses parts.
const on = (event, listener) => document.addEventListener(event, listener, true);
on("toggle", ({ target }) => fillIn(target));
on("input", () => findCases(document));
on("click", ({ target }) => {
  if (target.matches(".sortable th button")) {
    const heading = target.parentNode;
    const order = heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
    sortTable(heading.closest("table"), heading.cellIndex, order);
    heading.closest(".scroll").scrollTo({ top: 0 });
  } else if (target.id === "by-gain") {
    sortSteps(document, target.getAttribute("aria-pressed") !== "true");
    document.querySelector("#lineage .entries").scrollTo({ top: 0 });
  } else if (target.closest("#front svg a[href]")) {
    // A point of the front opens its program, and closes the others.
    const chosen = document.querySelector(target.closest("a").getAttribute("href"));
    for (const each of document.querySelectorAll("#front details")) each.open = each === chosen;
  }
});

// A newer page gets the reader's order and filter before it takes this one's place: see live.js.
on("live:fetched", ({ detail: page }) => {
  for (const heading of document.querySelectorAll("table[id] [aria-sort]")) {
    const table = page.querySelector(`#${heading.closest("table").id}`);
    const titles = [...(table?.tHead.rows[0].cells ?? [])].map((cell) => cell.textContent);
    const column = titles.indexOf(heading.textContent);
    if (column >= 0) sortTable(table, column, heading.getAttribute("aria-sort"));
  }
  if (document.querySelector('#by-gain[aria-pressed="true"]')) sortSteps(page, true);
  findCases(page);
});
on("live:updated", prepare);

"use strict";
// Only one page of rows is ever in the document, and users' text enters it only as text nodes.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const { metrics, compared, threshold, depth, documents, rows } = JSON.parse(byId("data").textContent);
const table = byId("query-table");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

const whole = (number) => number.toLocaleString("en-US");
const fixed = (value) => (value === null ? "–" : value.toFixed(4));
const score = (side, metric) => side?.scores[metric] ?? null;
const scored = (side) => score(side, 0) !== null;
const rankText = (side) => (scored(side) ? (side.rank ?? "none") : "–");

function change(row, metric) {
  const [before, now] = [score(row.before, metric), score(row.now, metric)];
  return before === null || now === null ? null : now - before;
}

function signed(value) {
  return value ? element("span", value < 0 ? "down" : "up", (value > 0 ? "+" : "") + fixed(value)) : fixed(value);
}

const STATES = { failed: "Failed", unjudged: "No judgments" };
const FLAGS = { tie: "Tie", unstable: "Unstable" };

function opener(row) {
  const button = element("button", "opener", row.text || row.id);
  button.type = "button";
  button.setAttribute("aria-expanded", "false");
  const chips = [STATES[row.state], row.cause, FLAGS[row.flag]].filter(Boolean);
  return [
    button,
    row.text && row.text !== row.id && element("small", "", row.id),
    ...chips.map((chip) => element("span", chip === STATES.failed ? "chip down" : "chip", chip)),
  ];
}

const scoreColumn = (title, side, metric, style = "") => ({
  title,
  style: `number ${style}`,
  key: (row) => score(row[side], metric),
  cell: (row) => [fixed(score(row[side], metric))],
});
const changeColumn = (name, metric) => ({
  title: `${name} change`,
  style: metric ? "number optional" : "number",
  key: (row) => change(row, metric),
  cell: (row) => [signed(change(row, metric))],
});
const metricColumns = metrics.map((name, metric) =>
  compared ? changeColumn(name, metric) : scoreColumn(name, "now", metric, metric ? "optional" : ""),
);
const columns = [
  { title: "Query", style: "", key: (row) => (row.text || row.id).toLowerCase(), cell: opener },
  {
    title: "First relevant",
    style: "number",
    key: (row) => (scored(row.now) ? (row.now.rank ?? Infinity) : null),
    cell: (row) => [compared ? `${rankText(row.before)} → ${rankText(row.now)}` : rankText(row.now)],
  },
  ...(compared ? [scoreColumn(metrics[0], "now", 0, "optional")] : []),
  ...metricColumns,
];

const FILTERS = Object.entries({
  "All queries": () => true,
  Worse: (row) => row.moved === "worse",
  Better: (row) => row.moved === "better",
  "Nothing relevant found": (row) => scored(row.now) && row.now.rank === null,
  "No hits": (row) => row.now?.hits.length === 0,
  ...Object.fromEntries(Object.entries(STATES).map(([state, label]) => [label, (row) => row.state === state])),
  ...Object.fromEntries(Object.entries(FLAGS).map(([flag, label]) => [label, (row) => row.flag === flag])),
});

function hitLine(position, grade, rank) {
  const [id, title] = documents[position];
  const relevant = grade !== null && grade >= threshold;
  return element(
    "li",
    relevant ? "hit relevant" : "hit",
    element("span", "number", rank ?? "–"),
    element("span", "", title || id, title && " ", title && element("small", "", id)),
    element("span", "grade", grade === null ? "unjudged" : `${relevant ? "✓ " : ""}grade ${grade}`),
  );
}

function ranking(title, side) {
  const box = element("div", "", element("h3", "", title));
  if (!side?.hits.length) box.append(element("p", "note", side ? "No hits." : "Nothing to compare."));
  if (!side) return box;
  box.append(element("ol", "", ...side.hits.map((hit, at) => hitLine(hit, side.grades[at], at + 1))));
  if (side.allMissed) {
    const part = side.allMissed > side.missed.length ? ` (${side.missed.length} of ${whole(side.allMissed)})` : "";
    box.append(
      element("p", "note", `Relevant, but not in the top ${depth}${part}`),
      element("ol", "", ...side.missed.map((missed) => hitLine(...missed))),
    );
  }
  return box;
}

function detail(row) {
  const sides = compared ? [ranking("Before", row.before), ranking("After", row.now)] : [ranking("Results", row.now)];
  const scores = metrics.map((name, metric) => {
    const before = compared ? `${fixed(score(row.before, metric))} → ` : "";
    return `${name} ${before}${fixed(score(row.now, metric))}`;
  });
  const facts = [`id ${row.id}`, ...scores, ...row.tags.map((tag) => `tag ${tag}`)].join(" · ");
  const note = row.note && element("p", "", row.cause && element("strong", "", `${row.cause}. `), row.note);
  const cell = element("td", "", element("div", "opened", note, row.now && element("div", "sides", ...sides), element("p", "note", facts)));
  cell.colSpan = [...table.tHead.rows[0].cells].filter((header) => header.offsetParent).length;
  return element("tr", "detail", cell);
}

function line(row) {
  const made = element("tr", "query", ...columns.map((column, at) => element(at ? "td" : "th", column.style, ...column.cell(row))));
  made.cells[0].scope = "row";
  made.addEventListener("click", () => {
    const open = made.nextElementSibling?.className === "detail";
    if (open) made.nextElementSibling.remove();
    else made.after(detail(row));
    made.querySelector(".opener").setAttribute("aria-expanded", String(!open));
  });
  return made;
}

let order = { column: null, direction: 1 };
let sorted = rows;
let matching = rows;
let start = 0;

function turnTo(first) {
  if (first < 0 || (first > 0 && first >= matching.length)) return;
  start = first;
  const end = Math.min(start + PAGE, matching.length);
  table.tBodies[0].replaceChildren(...matching.slice(start, end).map(line));
  byId("shown").textContent = end ? `${whole(start + 1)}–${whole(end)} of ${whole(matching.length)}` : "No query matches.";
  // Not `disabled`, which would drop the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", String(start === 0));
  byId("next").setAttribute("aria-disabled", String(end === matching.length));
  byId("previous").hidden = byId("next").hidden = matching.length <= PAGE;
}

function filter() {
  const text = byId("find").value.trim().toLowerCase();
  const [, wanted] = FILTERS[byId("show").value];
  const tag = byId("tag").value;
  const found = (row) => row.text.toLowerCase().includes(text) || row.id.toLowerCase().includes(text);
  matching = sorted.filter((row) => wanted(row) && (!tag || row.tags.includes(tag)) && found(row));
  turnTo(0);
}

function sortBy(column) {
  const direction = order.column === column ? -order.direction : 1;
  order.column?.header.removeAttribute("aria-sort");
  column.header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  order = { column, direction };
  const keyed = rows.map((row) => [column.key(row), row]);
  const known = keyed.filter(([key]) => key !== null).sort(([a], [b]) => direction * ((a > b) - (a < b)));
  sorted = [...known, ...keyed.filter(([key]) => key === null)].map(([, row]) => row);
  filter();
}

for (const column of columns) {
  const button = element("button", "", column.title);
  button.addEventListener("click", () => sortBy(column));
  column.header = element("th", column.style, button);
}
table.tHead.append(element("tr", "", ...columns.map((column) => column.header)));
FILTERS.forEach(([label, wanted], at) => {
  const number = rows.filter(wanted).length;
  if (number) byId("show").add(new Option(`${label} (${whole(number)})`, at));
});
const tags = [...new Set(rows.flatMap((row) => row.tags))].sort();
byId("tag").add(new Option("Any", ""));
for (const tag of tags) byId("tag").add(new Option(tag, tag));
byId("tag").parentElement.hidden = !tags.length;
for (const id of ["find", "show", "tag"]) byId(id).addEventListener("input", filter);
byId("previous").addEventListener("click", () => turnTo(start - PAGE));
byId("next").addEventListener("click", () => turnTo(start + PAGE));
sortBy(metricColumns[0]);

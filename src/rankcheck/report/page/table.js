// The table is drawn from the address alone, so a link, a reload and Back all show the same thing.
// Its keys: find, show, tag, sort, order, page, and query for each opened row.
const PAGE = 50;
const MOST_PRINTED = 1000;
const FILTER_KEYS = ["find", "show", "tag"];
const table = byId("query-table");
const address = () => new URLSearchParams(location.hash.slice(1));
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// Each change is a step that Back undoes, but a keystroke or an opened row only `replace`s the last.
function store(changes, { replace = false } = {}) {
  const state = address();
  state.delete("run");
  for (const [key, values] of Object.entries(changes)) {
    state.delete(key);
    for (const value of [values].flat().filter(Boolean)) state.append(key, value);
  }
  history[replace ? "replaceState" : "pushState"](null, "", `${location.href.split("#")[0]}#${state}`);
}

function sorting(state) {
  const column = columns.find(({ title }) => title === state.get("sort"));
  return column ? { column, descending: state.get("order") === "descending" } : { column: firstSorted, descending: data.gainsFirst };
}

function sorted(unsorted, { column, descending }) {
  const keyed = unsorted.map((row) => [column.key(row), row]);
  const direction = descending ? -1 : 1;
  const known = keyed.filter(([key]) => key !== null);
  known.sort(([a, one], [b, other]) => direction * ((a > b) - (a < b)) || weightOf(other) - weightOf(one));
  return [...known, ...keyed.filter(([key]) => key === null)].map(([, row]) => row);
}

function matching(state) {
  const words = folded(state.get("find") ?? "").split(/\s+/).filter(Boolean);
  const [, wanted] = filters.get(byId("show").value);
  const tag = byId("tag").value;
  const found = (row) => words.every((word) => (row.searched ??= folded(`${row.text} ${row.id}`)).includes(word));
  return sorted(rows.filter((row) => wanted(row) && (!tag || row.tags.includes(tag)) && found(row)), sorting(state));
}

function lines(row, opened) {
  const cells = columns.map((column, at) => element(at ? "td" : "th", column.style, ...column.cell(row)));
  cells[0].scope = "row";
  cells.slice(1).forEach((cell, at) => (cell.dataset.heading = columns[at + 1].title));
  const line = element("tr", "query", ...cells);
  const button = line.querySelector(".opener");
  button.ariaExpanded = opened;
  line.addEventListener("click", () => {
    const open = button.ariaExpanded === "false";
    button.ariaExpanded = open;
    if (open) line.after(detail(row));
    else line.nextElementSibling.remove();
    const others = address().getAll("query").filter((id) => id !== row.id);
    store({ query: [...others, open && row.id], page: pageShown }, { replace: true });
  });
  return opened ? [line, detail(row)] : [line];
}

// Controls take the address's values. One that this report does not offer counts as not given.
function setControls(state) {
  for (const key of FILTER_KEYS) {
    const control = byId(key);
    if (control.value !== (state.get(key) ?? "")) control.value = state.get(key) ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  const { column: sortedBy, descending } = sorting(state);
  for (const column of columns) column.header.ariaSort = column === sortedBy ? (descending ? "descending" : "ascending") : null;
  const [find, show, tag] = FILTER_KEYS.map((key) => byId(key).value);
  const active = [show && filters.get(show)[0], tag && `tag ${tag}`, find.trim() && `with the words “${find.trim()}”`].filter(Boolean);
  byId("active-filter").textContent = active.length ? `Filtered: ${active.join("; ")}.` : "";
}

let pageShown = 1;

function draw({ printing = false } = {}) {
  const state = address();
  setControls(state);
  const [found, opened] = [matching(state), state.getAll("query")];
  const linkedPage = Math.floor(found.findIndex((row) => row.id === opened[0]) / PAGE) + 1;
  pageShown = Math.max(1, Math.min(parseInt(state.get("page"), 10) || linkedPage, Math.ceil(found.length / PAGE)));
  const start = printing && found.length <= MOST_PRINTED ? 0 : (pageShown - 1) * PAGE;
  const end = Math.min(start + (printing ? MOST_PRINTED : PAGE), found.length);
  table.tBodies[0].replaceChildren(...found.slice(start, end).flatMap((row) => lines(row, opened.includes(row.id))));
  byId("shown").textContent = end ? `${whole(start + 1)}–${whole(end)} of ${whole(found.length)}` : "No query matches.";
  // Not `disabled`, which would drop the keyboard's focus.
  byId("previous").ariaDisabled = start === 0;
  byId("next").ariaDisabled = end === found.length;
  byId("previous").hidden = byId("next").hidden = found.length <= PAGE;
}

function go(changes, options) {
  store({ query: null, page: null, ...changes }, options);
  draw();
}

// After a link: bring its query into view, or else the table that it filtered.
function follow() {
  draw();
  const state = address();
  const opener = table.querySelector('.opener[aria-expanded="true"]');
  if (opener) {
    opener.closest("tr").scrollIntoView();
    opener.focus({ preventScroll: true });
  } else if (state.has("query")) {
    byId("shown").textContent = `The linked query, ${state.get("query")}, is not here.`;
    byId("shown").scrollIntoView();
  } else if (FILTER_KEYS.some((key) => state.has(key))) {
    byId("queries").scrollIntoView();
  }
}

for (const column of columns) {
  const button = element("button", "", column.title);
  button.addEventListener("click", () => go({ sort: column.title, order: column.header.ariaSort === "ascending" && "descending" }));
  // A browser repeats a heading on each printed page only if it is plain text.
  column.header = element("th", column.style, button, element("span", "printed", column.title));
}
table.tHead.append(element("tr", "", ...columns.map((column) => column.header)));

for (const [name, [label, wanted]] of filters) {
  const number = rows.filter(wanted).length;
  if (number) byId("show").add(new Option(`${label} (${whole(number)})`, name));
}
const tags = [...new Set(rows.flatMap((row) => row.tags))].sort();
byId("tag").add(new Option("Any", ""));
for (const tag of tags) byId("tag").add(new Option(tag, tag));
byId("tag").parentElement.hidden = !tags.length;

for (const key of FILTER_KEYS) {
  byId(key).addEventListener("input", () => go({ [key]: byId(key).value }, { replace: key === "find" && address().has("find") }));
}
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).addEventListener("click", () => {
    if (byId(id).ariaDisabled === "true") return;
    go({ page: pageShown + step });
    byId("queries").scrollIntoView();
    table.querySelector(".opener").focus({ preventScroll: true });
  });
}
addEventListener("hashchange", follow);
addEventListener("beforeprint", () => draw({ printing: true }));
addEventListener("afterprint", () => draw());
follow();

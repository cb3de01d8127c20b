// What an opened row shows: why it moved, and the ranking on each side.
const MISSED_AT_FIRST = 5;
const absent = { now: new Set(data.absent.now), before: new Set(data.absent.before) };
const nameOf = (position) => documents[position][1] || documents[position][0];

function gradeText(grade) {
  if (grade === undefined) return "unjudged";
  return `${grade >= threshold ? "✓ " : ""}grade ${grade}`;
}

function hitLine(position, rank, styles, remark, ...chips) {
  const [id, title] = documents[position];
  const name = element("span", "", title || id, " ", title && element("small", "", id), " ");
  name.append(...chips.filter(Boolean).map((chip) => element("span", "chip", chip)));
  const style = ["hit", ...styles.filter(Boolean)].join(" ");
  return element("li", style, element("span", "number", rank ? whole(rank) : "–"), name, element("span", "grade", remark));
}

function unjudgedLine(row, sideName, position, rank) {
  const other = sideName === "now" ? row.before : row.now;
  const unshared = other && !other.hits.includes(position);
  return hitLine(position, rank, [(unshared || !other) && "unshared"], unshared && (sideName === "now" ? "new" : "gone"));
}

function judgedLine(row, sideName, grades, position, rank) {
  const [isMoved, isRival] = [position === row.move?.document, position === row.move?.rival];
  const styles = [grades.get(position) >= threshold && "relevant", isMoved && "moved"];
  const chips = [isMoved && "moved", isRival && "rival", absent[sideName].has(position) && "not in the index"];
  return hitLine(position, rank, styles, gradeText(grades.get(position)), ...chips);
}

// The document that moved comes first, then those whose rank is known, then the best.
function missed(row, side, grades) {
  const ranks = new Map(side.deeper);
  const matters = (position) => grades.get(position) >= threshold || position === row.move?.document;
  const order = (position) => (position === row.move?.document ? 0 : (ranks.get(position) ?? Number.MAX_SAFE_INTEGER));
  return [...grades.keys()]
    .filter((position) => matters(position) && !side.hits.includes(position))
    .sort((a, b) => order(a) - order(b) || grades.get(b) - grades.get(a))
    .map((position) => [position, ranks.get(position)]);
}

function ranking(title, row, sideName) {
  const side = row[sideName];
  const box = element("div", "", element("h3", "", title));
  if (!side?.hits.length) box.append(element("p", "note", side ? "No hits." : "Nothing to compare."));
  if (!side) return box;
  const grades = new Map(row.grades);
  const line = ([position, rank]) =>
    metrics.length || grades.size ? judgedLine(row, sideName, grades, position, rank) : unjudgedLine(row, sideName, position, rank);
  const list = (entries) => element("ol", "", ...entries.map(line));
  box.append(list(side.hits.map((position, at) => [position, at + 1])));
  const below = missed(row, side, grades);
  if (below.length) {
    box.append(element("p", "note", `Relevant, but not in the top ${depth}`), list(below.slice(0, MISSED_AT_FIRST)));
  }
  if (below.length > MISSED_AT_FIRST) {
    const rest = below.slice(MISSED_AT_FIRST);
    box.append(element("details", "", element("summary", "", `${whole(rest.length)} more`), list(rest)));
  }
  return box;
}

function account(row) {
  if (row.error) return [element("p", "", row.error)];
  if (!row.move) return [];
  const { metric, change, document: position, ranks, cause, evidence, also } = row.move;
  return [
    position !== null && ranks && element("p", "", element("mark", "", nameOf(position)), `: rank ${ranks}`),
    (cause || evidence) && element("p", "", cause && element("strong", "", `${cause}. `), evidence),
    also && element("p", "", element("strong", "", "Mixed. "), `${metric} ${change < 0 ? "fell" : "rose"}, ${also}`),
  ];
}

function detail(row) {
  const sides = compared ? [ranking("Before", row, "before"), ranking("After", row, "now")] : [ranking("Results", row, "now")];
  const scores = metrics.map((name, metric) => `${name} ${beforeAndNow(row, (side) => fixed(score(side, metric)))}`);
  const facts = [`id ${row.id}`, ...scores, ...row.tags.map((tag) => `tag ${tag}`)].join(" · ");
  const link = element("a", "permalink", "Link to this query");
  link.href = `#${new URLSearchParams({ query: row.id })}`;
  const parts = [...account(row), row.now && element("div", "sides", ...sides), element("p", "note", facts, " ", link)];
  const cell = element("td", "", element("div", "opened", ...parts));
  cell.colSpan = columns.length;
  return element("tr", "detail", cell);
}

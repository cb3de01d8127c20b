// The columns and the filters that suit this report.
const STATES = { failed: "Failed", unjudged: "No judgments" };
const FLAGS = { tie: "Tie", unstable: "Unstable" };
const newlyEmpty = new Set(data.newlyEmpty);
const weightOf = (row) => row.weight ?? 1;
const rankText = (side) => (scored(side) ? (side.rank ?? "none") : "–");
const beforeAndNow = (row, text) => (compared ? `${text(row.before)} → ${text(row.now)}` : text(row.now));
const firstHitChanged = (row) => (row.before ? row.before.hits[0] !== row.now.hits[0] : null);

function change(row, metric) {
  const [before, now] = [score(row.before, metric), score(row.now, metric)];
  return before === null || now === null ? null : now - before;
}

function opener(row) {
  const button = element("button", "opener", row.text || row.id);
  button.type = "button";
  const state = metrics.length || row.state === "failed" ? STATES[row.state] : null;
  const chips = [state, newlyEmpty.has(row.id) && "Newly empty", row.move?.cause, FLAGS[row.flag]].filter(Boolean);
  return [
    button,
    row.text && row.text !== row.id && element("small", "", row.id),
    ...chips.map((chip) => element("span", chip === STATES.failed ? "chip down" : "chip", chip)),
  ];
}

// A column of figures: `key` is what it sorts by, and `text` writes that key.
const figures = (title, key, text) => ({ title, style: "number", key, cell: (row) => [text(key(row), row)] });
const scoreColumn = (metric) => figures(metrics[metric], (row) => score(row.now, metric), fixed);
const changeColumn = (metric) => figures(`${metrics[metric]} change`, (row) => change(row, metric), signed);

// Each of these gives its columns, and the one that the table is first sorted by.
function scoreColumns() {
  const rank = (row) => (scored(row.now) ? (row.now.rank ?? Infinity) : null);
  const rankColumn = figures("First relevant", rank, (_, row) => beforeAndNow(row, rankText));
  const each = metrics.map((_, metric) => (compared ? changeColumn(metric) : scoreColumn(metric)));
  const shown = [rankColumn, ...(compared ? [{ ...scoreColumn(0), style: "number repeated" }] : []), ...each];
  if (!weighted) return { shown, first: each[0] };
  const move = (row) => (compared ? change(row, 0) : scored(row.now) ? score(row.now, 0) - data.best : null);
  const total = rows.reduce((sum, row) => sum + (move(row) === null ? 0 : weightOf(row)), 0);
  const effect = (row) => (move(row) === null ? null : (move(row) * weightOf(row)) / total);
  const first = figures("Effect on the mean", effect, (value) => (value === 0 ? "none" : signed(value)));
  return { shown: [...shown, first], first };
}

function hitColumns() {
  const hitCount = (side) => side?.hits.length ?? "–";
  const hits = figures(`Hits in the top ${depth}`, (row) => row.now?.hits.length ?? null, (_, row) => beforeAndNow(row, hitCount));
  if (!compared) return { shown: [hits], first: hits };
  const overlap = figures("Overlap", (row) => row.overlap ?? null, percent);
  const firstHit = figures("First hit", firstHitChanged, (changed) => (changed ? "changed" : signed(changed === null ? null : 0)));
  return { shown: [hits, overlap, firstHit], first: overlap };
}

const { shown: figureColumns, first: firstSorted } = metrics.length ? scoreColumns() : hitColumns();
const columns = [
  { title: "Query", style: "", key: (row) => (row.text || row.id).toLowerCase(), cell: opener },
  ...(weighted ? [figures("Weight", (row) => (row.now ? weightOf(row) : null), (weight) => (weight === null ? "–" : whole(weight)))] : []),
  ...figureColumns,
];

// By the name that an address gives each. Worse and better say which metric they count.
const moved = (sign, onHeadline) => (row) => Math.sign(row.move?.change) === sign && (row.move.metric === metrics[0]) === onHeadline;
const causes = [...new Set(rows.map((row) => row.move?.cause).filter(Boolean))].sort();
const filters = new Map([
  ["", ["All queries", () => true]],
  ["worse", [`Worse in ${metrics[0]}`, moved(-1, true)]],
  ["worse-otherwise", ["Worse in other metrics alone", moved(-1, false)]],
  ["better", [`Better in ${metrics[0]}`, moved(1, true)]],
  ["better-otherwise", ["Better in other metrics alone", moved(1, false)]],
  ["mixed", ["Better in one metric, worse in another", (row) => row.move?.also]],
  ["nothing-relevant", ["Nothing relevant found", (row) => scored(row.now) && row.now.rank === null]],
  ["first-hit-changed", ["First hit changed", firstHitChanged]],
  ["newly-empty", ["Newly empty", (row) => newlyEmpty.has(row.id)]],
  ["no-hits", ["No hits", (row) => row.now?.hits.length === 0]],
  ["failed", [STATES.failed, (row) => row.state === "failed"]],
  ["unjudged", [STATES.unjudged, (row) => metrics.length && row.state === "unjudged"]],
  ...Object.entries(FLAGS).map(([flag, label]) => [flag, [label, (row) => row.flag === flag]]),
  ...causes.map((cause) => [cause, [`Cause: ${cause}`, (row) => row.move?.cause === cause]]),
]);

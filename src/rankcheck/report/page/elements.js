// The table's data, and the small pieces that it is drawn from. Users' text enters the page only as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { metrics, compared, weighted, threshold, depth, documents, rows } = data;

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

function percent(share) {
  if (share === null) return "–";
  const rounded = Math.round(100 * share);
  return `${share > 0 && share < 1 ? Math.min(Math.max(rounded, 1), 99) : rounded}%`;
}

// A change that is not zero never looks like zero: a tiny one gets the decimals that it needs.
function signed(value) {
  if (!value) return element("span", "same", value === null ? "–" : "same");
  const decimals = Math.abs(value) >= 0.00005 ? 4 : -Math.floor(Math.log10(Math.abs(value)));
  return element("span", value < 0 ? "down" : "up", (value > 0 ? "+" : "") + value.toFixed(decimals));
}

// A scored file: the spread of its scores, the threshold, and its rows.

import { byId, count, directionOf, element, rowCount } from "./dom.js";
import { tryText } from "./text.js";

const BINS = 20;
const ROWS_AT_FIRST = 6;
const CHARACTERS_SHOWN = 280;

// `threshold` is null for a model none of whose labels is sarcasm. `ranked` has the highest score first.
let model, rows, ranked, threshold, rowsShown;

export function showResults(described, scoredRows) {
  [model, rows, rowsShown] = [described, scoredRows, ROWS_AT_FIRST];
  ranked = rows.filter((row) => row.score !== null).sort((one, other) => other.score - one.score);

  const hasThreshold = model.threshold !== null;
  const [top, near, unscored] = byId("view").options;
  top.textContent = hasThreshold ? "Most sarcastic" : "Highest scores";
  byId("threshold").hidden = byId("threshold-note").hidden = near.disabled = !hasThreshold;
  unscored.disabled = ranked.length === rows.length;
  byId("view").value = ranked.length ? "top" : "unscored";
  byId("reset").textContent = `Reset to ${model.threshold?.toFixed(2)}`;
  byId("remarks").textContent = remarks();
  byId("results").hidden = false;
  setThreshold(model.threshold);
}

export const currentMarks = () => rows.map((row) => [labelOf(row), row.score, row.error]);

byId("threshold").oninput = ({ target }) => setThreshold(target.valueAsNumber);
byId("reset").onclick = () => {
  setThreshold(model.threshold);
  byId("threshold").focus();
};
byId("view").onchange = () => {
  rowsShown = ROWS_AT_FIRST;
  drawRows();
};
byId("more").onclick = () => {
  const firstNew = rowsShown;
  rowsShown += 20;
  drawRows();
  byId("rows").children[firstNew].querySelector("button").focus();
};

const isSarcastic = (row) => threshold !== null && row.score !== null && row.score >= threshold;
const labelOf = (row) =>
  threshold === null || row.score === null ? row.label : model.labels[Number(isSarcastic(row))];

// The slider rounds the model's own threshold, so its value is used only once the user has moved it.
function setThreshold(value) {
  threshold = value;
  byId("threshold").value = value;
  byId("threshold-value").textContent = value?.toFixed(2);
  byId("reset").hidden = value === model.threshold;
  byId("summary").textContent = summary();
  drawSpread();
  drawRows();
}

function summary() {
  if (!ranked.length) return "No row could be scored";
  if (threshold === null) {
    const countOf = (label) => count(ranked.filter((row) => row.label === label).length);
    return model.labels.map((label) => `\u2068${label}\u2069: ${countOf(label)}`).join(", ");
  }
  const marked = ranked.filter(isSarcastic).length;
  const share = Math.round((100 * marked) / ranked.length);
  return `${count(marked)} of ${rowCount(ranked.length)} marked sarcastic (${share}%)`;
}

function remarks() {
  const unscored = rows.length - ranked.length;
  const truncated = rows.filter((row) => row.truncated).length;
  const tagged = rows.filter((row) => row.tag);
  const cut = rows.some((row) => row.context) ? "part of a long text or context" : "the start of a long text";
  const warned = rows.filter((row) => row.warning);
  const found = [
    unscored && `${rowCount(unscored)} could not be scored. The download says why.`,
    truncated && `In ${rowCount(truncated)}, the model read only ${cut}.`,
    tagged.length && `${rowCount(tagged.length)} marked by the author's own tag, such as \u2068${tagged[0].tag}\u2069.`,
    warned.length && `${rowCount(warned.length)} with a warning: ${warned[0].warning}`,
  ];
  return found.filter(Boolean).join("\n");
}

function drawSpread() {
  const bins = Array.from({ length: BINS }, () => ({ all: 0, sarcastic: 0 }));
  for (const row of ranked) {
    const bin = bins[Math.min(Math.floor(row.score * BINS), BINS - 1)];
    bin.all += 1;
    bin.sarcastic += isSarcastic(row);
  }
  const tallest = Math.max(1, ...bins.map((bin) => bin.all));
  const bars = bins.map(({ all, sarcastic }, index) => {
    const range = `${(index / BINS).toFixed(2)} to ${((index + 1) / BINS).toFixed(2)}`;
    const bar = element("div", { title: `${range}: ${rowCount(all)}` });
    bar.style.setProperty("--height", all && Math.max(all / tallest, 0.02));
    bar.style.setProperty("--sarcastic", all && sarcastic / all);
    return bar;
  });
  const filled = bars.filter((_, index) => bins[index].all).map((bar) => bar.title);
  byId("spread").replaceChildren(...bars);
  byId("spread").ariaLabel = `The spread of scores. ${filled.join("; ")}`;
  byId("spread").style.setProperty("--threshold", threshold ?? -1);
}

function drawRows() {
  const view = byId("view").value;
  const listed = view === "unscored" ? rows.filter((row) => row.score === null) : ranked;
  const middle = view === "near" ? ranked.filter(isSarcastic).length : 0;
  const start = Math.max(0, Math.min(middle - Math.floor(rowsShown / 2), listed.length - rowsShown));
  byId("rows").replaceChildren(...listed.slice(start, start + rowsShown).map(tableRow));
  byId("more").hidden = listed.length <= rowsShown;
}

function tableRow(row) {
  const shortened = row.text.slice(0, CHARACTERS_SHOWN) + (row.text.length > CHARACTERS_SHOWN ? "…" : "");
  const onclick = () => {
    tryText(row.text, row.context);
    byId("text").focus();
  };
  const text = element(
    "button",
    { type: "button", title: "Explain this text", dir: directionOf(row.text), onclick },
    row.error ? element("i", {}, row.error) : shortened,
  );
  const score = [element("b", {}, row.score?.toFixed(2) ?? ""), element("small", {}, labelOf(row) ?? "")];
  const cells = [[count(row.number)], [text], score].map((cell) => element("td", {}, ...cell));
  return element("tr", { className: isSarcastic(row) ? "sarcastic" : "" }, ...cells);
}

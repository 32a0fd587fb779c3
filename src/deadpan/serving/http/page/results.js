// A scored file: the spread of its scores, the threshold, its rows, and its marked copy.

import { writeMarked } from "./api.js";
import { directionOf, isolated, prose, shortened } from "./bidi.js";
import { byId, count, element, lines, rowCount } from "./dom.js";
import { nameFor, offerDownload } from "./downloads.js";
import { tryText } from "./text.js";
import { isMoved, isSarcastic, labelOf, onThreshold, scoreText, setThreshold, threshold, thresholdText } from "./threshold.js";

const BINS = 20;
const ROWS_AT_FIRST = 6;
const CHARACTERS_SHOWN = 280;

// `ranked` has the highest score first.
let model, source, rows, ranked, rowsShown;

export function showResults(described, scored, inputs) {
  [model, source, rowsShown] = [described, scored, ROWS_AT_FIRST];
  rows = inputs.map((input, index) => ({ ...input, ...source.predictions[index] }));
  ranked = rows.filter((row) => row.score !== null).sort((one, other) => other.score - one.score);

  const hasThreshold = threshold !== null;
  const [top, near, unscored] = byId("view").options;
  top.textContent = hasThreshold ? "Most sarcastic" : "Highest scores";
  byId("threshold").hidden = byId("threshold-note").hidden = byId("no-share").hidden = near.disabled = !hasThreshold;
  unscored.disabled = ranked.length === rows.length;
  byId("view").value = ranked.length ? "top" : "unscored";
  if (hasThreshold) byId("reset").textContent = `Reset to ${thresholdText(model.threshold)}`;
  byId("remarks").textContent = remarks();
  byId("marked-problem").textContent = "";
  byId("results").hidden = false;
  draw();
}

// The threshold goes back with its slider, or the text above would follow one that cannot be seen.
export function hideResults() {
  byId("results").hidden = true;
  setThreshold();
}

onThreshold(() => byId("results").hidden || draw());
offerDownload("marked", (format) => {
  const marks = rows.map((row) => [labelOf(row), row.score, row.error]);
  return [nameFor(source.file, "marked", format), writeMarked(source, format, marks)];
});
// The slider rounds the model's own threshold, so its value is used only once the user has moved it.
byId("threshold").oninput = ({ target }) => setThreshold(target.valueAsNumber);
byId("reset").onclick = () => {
  setThreshold();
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
  byId("rows").children[firstNew].querySelector("button")?.focus();
};

function draw() {
  byId("threshold").value = threshold;
  byId("threshold-value").textContent = threshold === null ? "" : thresholdText();
  byId("reset").hidden = !isMoved();
  byId("summary").textContent = summary();
  drawSpread();
  drawRows();
}

function summary() {
  if (!ranked.length) return "No row could be scored";
  if (threshold !== null) return `${count(ranked.filter(isSarcastic).length)} of ${rowCount(ranked.length)} marked sarcastic`;
  const countOf = (label) => count(ranked.filter((row) => row.label === label).length);
  return model.labels.map((label) => `${isolated(label)}: ${countOf(label)}`).join(", ");
}

function remarks() {
  const unscored = rows.length - ranked.length;
  const truncated = rows.filter((row) => row.truncated).length;
  const tagged = rows.filter((row) => row.tag);
  const cut = rows.some((row) => row.context) ? "part of a long text or context" : "the start of a long text";
  const warned = rows.filter((row) => row.warning);
  return lines(
    unscored && `${rowCount(unscored)} could not be scored. The list “Not scored” says why.`,
    truncated && `In ${rowCount(truncated)}, the model read only ${cut}.`,
    tagged.length && `${rowCount(tagged.length)} marked by the author's own tag, such as ${isolated(tagged[0].tag)}.`,
    warned.length && `${rowCount(warned.length)} with a warning: ${warned[0].warning}`,
  );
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
    const range = `${(index / BINS).toFixed(2)} to ${((index + 1) / BINS).toFixed(2)}: `;
    const figures = [element("span", { className: "unseen" }, range), element("data", { value: all }, count(all))];
    const bar = element("li", { ariaHidden: !all }, ...(all ? figures : []));
    bar.style.setProperty("--height", all && Math.max(all / tallest, 0.02));
    bar.style.setProperty("--sarcastic", all && sarcastic / all);
    return bar;
  });
  byId("spread").replaceChildren(...bars);
  byId("spread").classList.toggle("tall", tallest > 99);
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
  const text = shortened(row.text ?? row.excerpt ?? "", CHARACTERS_SHOWN);
  const dir = directionOf(text);
  const onclick = () => {
    tryText(row.text, row.context);
    byId("text").focus();
  };
  const shown = row.error
    ? element("p", { dir }, ...prose(text))
    : element("button", { type: "button", title: "Explain this text", dir, onclick }, ...prose(text));
  const why = row.error ? `Not scored: ${row.error}` : row.tag && `By the author's tag, ${isolated(row.tag)}`;
  const verdict = row.error ? [] : [element("b", {}, scoreText(row.score)), element("small", {}, labelOf(row))];
  const cells = [[count(row.number)], why ? [shown, element("i", {}, why)] : [shown], verdict];
  return element("tr", { className: isSarcastic(row) ? "sarcastic" : "" }, ...cells.map((cell) => element("td", {}, ...cell)));
}

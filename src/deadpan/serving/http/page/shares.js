// The shares and their intervals. The server works out every figure, with the code of `deadpan share`.

import { estimateShares } from "./api.js";
import { byId, count, counted, element, rowCount } from "./dom.js";
import { nameFor, save } from "./downloads.js";

const AXIS_ENDS = [0.02, 0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1];

let running;

export function hideShares() {
  running?.abort();
  byId("shares").hidden = byId("report-download").hidden = byId("again").hidden = true;
  byId("shares-status").textContent = byId("shares-problem").textContent = "";
}

export async function showShares(source, labels, by) {
  if (!source.isScored) {
    byId("shares-status").textContent = "The share appears once every row is scored.";
    return;
  }
  const { signal } = (running = new AbortController());
  byId("shares-status").textContent = "Working out the share…";
  try {
    const marks = source.predictions.map(({ score }) => [null, score, null]);
    draw(source.file, await estimateShares(source, by, marks, labels.forServer, signal));
  } catch (error) {
    if (signal.aborted) return;
    byId("shares-problem").textContent = error.message;
  }
  byId("shares-status").textContent = "";
}

function draw(file, { overall, groups, notes, skipping, report, arguments: given }) {
  byId("share").textContent = percent(overall.share);
  byId("share-of").textContent = `of ${rowCount(overall.n)} are sarcastic`;
  byId("certainty").textContent = `95% interval ${span(overall)}, from ${counted(overall.labelled, "label")}`;
  byId("skipping").textContent = skipping ?? "";
  byId("share-notes").replaceChildren(...notes.filter((note) => note !== skipping).map((note) => element("li", {}, note)));

  const rows = [{ ...overall, name: "Overall" }, ...groups];
  const reach = Math.max(...rows.map(({ high, share }) => high ?? share));
  const top = AXIS_ENDS.find((end) => end >= reach) ?? 1;
  byId("ticks").replaceChildren(...[0, 1, 2, 3, 4].map((step) => element("span", {}, `${Math.round(250 * top * step) / 10}%`)));
  byId("groups").replaceChildren(...rows.map((row) => tableRow(row, top)));

  byId("labels-format").onchange = () => showCommand(file, given);
  showCommand(file, given);
  byId("report-download").onclick = () => save(new Blob([report], { type: "text/html" }), nameFor(file, "shares", "html"));
  byId("shares").hidden = byId("report-download").hidden = byId("again").hidden = false;
}

function tableRow(group, top) {
  const plot = element("div", {}, element("i", { className: "bar" }), element("i", { className: "dot" }));
  for (const end of ["share", "low", "high"]) plot.style.setProperty(`--${end}`, (group[end] ?? group.share) / top);
  const figures = [count(group.n), count(group.labelled), percent(group.share), span(group)];
  return element(
    "tr",
    { className: group.labelled ? "" : "unchecked" },
    element("th", { scope: "row" }, element("bdi", {}, group.name)),
    ...figures.map((figure) => element("td", {}, figure)),
    element("td", { className: "plot", ariaHidden: true }, plot),
  );
}

function showCommand(file, given) {
  const name = nameFor(file, "labels", byId("labels-format").value).replace(/^-/, "./-");
  const quote = (word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  byId("command").textContent = ["deadpan", "share", name, ...given].map(quote).join(" ");
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const span = ({ low, high }) => (low === null ? "unchecked" : `${percent(low)} to ${percent(high)}`);

// The card that leads from a file to a share: choosing a sample, going on with it, and saving its labels.

import { drawSample, writeLabels } from "./api.js";
import { isolated } from "./bidi.js";
import { byId, count, counted, rowCount } from "./dom.js";
import { nameFor, offerDownload } from "./downloads.js";
import { isLabelling, startLabelling, tally, useLabels } from "./labelling.js";
import { Labels } from "./labels.js";
import { hideShares, showShares } from "./shares.js";
import { forgetLabels, forgetSource, keepSource, keptLabels, labelsKey } from "./storage.js";

const USUAL_SIZE = 300;
const MORE = 100;

// `drawing` is the sample on offer, until one is taken and becomes `labels`.
let model, source, table, key, labels, drawing, running, withText, isDiscarded;

export function openSample(...given) {
  [model, source, table] = given;
  if (model.threshold === null) return;
  // A label belongs to a row's position, and to the text that these choices put there.
  key = labelsKey(table.digest, source.choices.encoding ?? "utf-8", table.sheet, table.rows, table.column);
  withText = table.inputs.filter(({ text, excerpt }) => (text ?? excerpt)?.trim()).length;
  if (!withText) return;
  Object.assign(byId("size"), { max: model.limits.sample_rows, value: Math.min(USUAL_SIZE, withText) });
  byId("by").replaceChildren(new Option("Nothing: the whole file", ""), ...table.groupings.flatMap(groupings));
  byId("measure").hidden = false;
  const kept = keptLabels(key);
  if (kept) take(kept);
  else offer();
}

export function closeSample() {
  running?.abort();
  source = key = labels = isDiscarded = null;
  useLabels(null);
  hideShares();
  byId("measure").hidden = true;
}

export function sampleIsScored() {
  if (!labels) return;
  keepFile();
  show();
}

function groupings(name, index) {
  if (name === null || index === table.column) return [];
  const title = isolated(table.titles[index]);
  if (table.kinds[index] !== "dates") return [new Option(title, name)];
  return ["month", "week", "day"].map((period) => new Option(`${title}, by ${period}`, `${name}:${period}`));
}

const chosenBy = () => byId("by").value || null;

// Gives nothing if the server refuses, or if the user has moved on.
async function draw(query) {
  running?.abort();
  const { signal } = (running = new AbortController());
  byId("sample-problem").textContent = "";
  byId("forecast").textContent = "Choosing rows…";
  const drawn = await drawSample(source, query, signal).catch(({ message }) => {
    if (!signal.aborted) byId("sample-problem").textContent = message;
  });
  if (!signal.aborted) byId("forecast").textContent = "";
  return drawn;
}

async function offer() {
  labels = null;
  useLabels(null);
  showControls();
  running?.abort();
  drawing = byId("size").reportValidity() ? draw({ size: byId("size").value, by: chosenBy() }) : null;
  const drawn = await drawing;
  if (drawn?.held && !isDiscarded) take(drawn.held);
  else if (drawn) byId("forecast").textContent = forecast(drawn);
}

function forecast({ overall, groups }) {
  if (overall.labels === overall.rows) return "That is every row, so the share will be exact.";
  const points = (margin) => `±${(100 * margin).toFixed(1)}`;
  const [rare, common] = [overall.margins[0.05], overall.margins[0.2]].map(points);
  const whole = `With ${counted(overall.labels, "label")}, the margin is ${rare} points if 5% prove sarcastic, and ${common} if 20% do.`;
  const margins = Object.values(groups).map((group) => group.margins[0.2]);
  const widest = `In each of the ${count(margins.length)} groups, at 20%, it is ${points(Math.max(...margins))} at most.`;
  return margins.length > 1 ? `${whole} ${widest}` : whole;
}

function take(sample) {
  use(sample);
  labels.keep();
  show();
  return keepFile();
}

function use(sample) {
  labels = new Labels(key, sample);
  const by = labels.drawn_by ?? "";
  if (![...byId("by").options].some(({ value }) => value === by)) byId("by").append(new Option(by, by));
  byId("by").value = by;
  useLabels(labels, table.inputs, comeBack);
}

async function comeBack() {
  const shown = show();
  byId("measure-title").focus();
  await shown;
  if (document.activeElement === byId("measure-title")) byId("measure").scrollIntoView();
}

async function keepFile() {
  byId("not-kept").hidden = Boolean(await keepSource(source));
}

async function show() {
  showControls();
  if (labels?.labelled && !isLabelling()) await showShares(source, labels, chosenBy());
}

function showControls() {
  byId("setup").hidden = byId("size-field").hidden = byId("start").hidden = Boolean(labels);
  byId("progress-so-far").hidden = byId("keeping").hidden = !labels;
  byId("forecast").textContent = byId("sample-problem").textContent = "";
  hideShares();
  if (!labels) return;
  const [left, skipped] = [labels.count(null), labels.count("skipped")];
  byId("tally").textContent = tally(labels);
  byId("continue").hidden = !left;
  Object.assign(byId("label-skipped"), { hidden: !skipped, textContent: `Go back to ${rowCount(skipped)} skipped` });
  Object.assign(byId("label-more"), { hidden: left || !roomLeft(), textContent: `Label ${roomLeft()} more` });
  byId("labels-problem").textContent = labels.isKept ? "" : byId("labelling-problem").textContent;
}

const roomLeft = () => Math.max(0, Math.min(MORE, Math.min(withText, model.limits.sample_rows) - labels.rows.length));

function label(answer) {
  labels.goToFirst(answer);
  hideShares();
  startLabelling();
}

byId("size").onchange = offer;
byId("by").onchange = () => (labels ? show() : offer());
byId("sample-form").onsubmit = async (event) => {
  event.preventDefault();
  const drawn = await drawing;
  if (!drawn) return;
  if (!labels) await take(drawn);
  if (labels) label(null);
};
byId("continue").onclick = () => label(null);
byId("label-skipped").onclick = () => label("skipped");
byId("label-more").onclick = async () => {
  const [size, more] = [labels.rows.length, roomLeft()];
  const drawn = await draw({ size: size + more, by: labels.drawn_by, seed: size });
  if (!drawn) return;
  labels.extend(drawn.rows, more);
  label(null);
};
byId("discard").onclick = async () => {
  if (!confirm(`Discard the sample and its ${counted(labels.labelled, "label")}? This cannot be undone.`)) return;
  forgetLabels(key);
  await forgetSource();
  isDiscarded = true;
  offer();
  byId("size").focus();
};
offerDownload("labels", (format) => [
  nameFor(source.file, "labels", format),
  writeLabels(source, format, labels.forServer),
]);

// Another tab has the same file. Without this, each would write over the other's answers.
window.addEventListener("storage", (event) => {
  if (!key || event.key !== key) return;
  isDiscarded = !event.newValue;
  if (isDiscarded) return offer();
  use(keptLabels(key));
  showControls();
  // Not now, which would ask the server for the shares at each key press over there.
  window.addEventListener("focus", show, { once: true });
});

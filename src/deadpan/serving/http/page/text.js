// One text: its score, and the words behind it.

import { explain } from "./api.js";
import { directionOf, isolated, prose } from "./bidi.js";
import { isInTrouble } from "./connection.js";
import { byId, element, lines } from "./dom.js";
import { isMoved, isSarcastic, labelOf, onThreshold, scoreText, threshold, thresholdText } from "./threshold.js";

const PAUSE_MS = 300;
// How long an old answer may stay, dimmed, so that typing does not make it flicker.
const STALE_MS = 1000;
const WORDS_LISTED = 5;
const CHARACTERS_SHOWN = 2000;
// Colours are relative to the strongest word, but a text of tiny effects should stay pale.
const STRONG_EFFECT = 0.1;

const input = byId("text");
const contextInput = byId("context");
const hint = byId("text-hint").textContent;
let model, pause, stale, asking, shown;

export function startText(described) {
  model = described;
  byId("context-field").hidden = !model.reads_context;
  input.oninput = contextInput.oninput = () => changed(PAUSE_MS);
  for (const example of byId("examples").children) example.onclick = () => tryText(example.textContent);
  onThreshold(showVerdict);
  if (input.value) changed(0); // Some browsers restore it on a reload.
}

export function tryText(text, turns = []) {
  input.value = text;
  contextInput.value = turns.map((turn) => turn.replace(/[\r\n]+/g, " ")).join("\n");
  changed(0);
}

function changed(delay) {
  for (const box of [input, contextInput]) box.dir = directionOf(box.value);
  byId("answer").ariaBusy = true;
  stale ??= setTimeout(() => show("", [], { waiting: true }), STALE_MS);
  clearTimeout(pause);
  pause = setTimeout(refresh, delay);
}

// One request at a time, so that fast typing builds no queue and answers cannot overtake each other.
async function refresh() {
  if (asking && !isInTrouble()) return;
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const [text, context] = [input.value, contextInput.value];
  const turns = model.reads_context ? context.split("\n").filter((turn) => turn.trim()) : [];
  const answer = text.trim() ? await explain(text, turns, signal).catch(({ message }) => ({ problem: message })) : {};
  if (signal.aborted) return;
  asking = null;
  if (text !== input.value || context !== contextInput.value) return refresh();
  stale = clearTimeout(stale);
  byId("answer").ariaBusy = false;
  show(text, turns, answer);
}

function show(text, turns, { prediction, words, problem, waiting }) {
  const { score, truncated, warning, error, tag } = prediction ?? {};
  byId("text-hint").hidden = Boolean(prediction || problem);
  byId("text-hint").textContent = waiting ? "Waiting for the score…" : hint;
  byId("text-problem").textContent = error ? `Not scored: ${error}.` : (problem ?? "");
  const cut = turns.length
    ? "The text and its context are long, so the model read only part. The oldest turns go first."
    : "The text is long, so the model read only its start.";
  const tagged = tag && `The author's own tag, ${isolated(tag)}, decided the label.`;
  byId("text-warning").textContent = lines(warning, tagged, truncated && cut);
  shown = score == null ? null : prediction;
  byId("explanation").hidden = !shown;
  if (!shown) return;

  showVerdict();
  byId("words").dir = directionOf(text);
  byId("words").replaceChildren(...colouredWords(text, words));
  byId("effects").replaceChildren(...strongestWords(words));
}

function showVerdict() {
  if (!shown) return;
  byId("explanation").classList.toggle("sarcastic", isSarcastic(shown));
  byId("label").textContent = labelOf(shown);
  Object.assign(byId("score"), { value: shown.score, textContent: scoreText(shown.score) });
  byId("gauge").style.setProperty("--score", shown.score);
  byId("gauge").style.setProperty("--threshold", threshold ?? -1);
  byId("meaning").textContent = shown.tag ? "" : meaning();
}

function meaning() {
  if (threshold === null) return "The score is the model's probability for this label.";
  const whose = isMoved() ? "the threshold that you set" : "the threshold";
  const rule = `The score is the probability of sarcasm. A text is marked from ${thresholdText()}, ${whose}`;
  if (isSarcastic(shown) && shown.score < 0.5) return `${rule}, which is under a half so as to miss fewer.`;
  return !isSarcastic(shown) && shown.score >= 0.5 ? `${rule}, which is over a half so as to be surer.` : `${rule}.`;
}

function colouredWords(text, words) {
  const characters = Array.from(text); // Offsets count code points, and a string's indices do not.
  const strongest = words.reduce((most, word) => Math.max(most, Math.abs(word.effect)), STRONG_EFFECT);
  const pieces = [];
  let position = 0;
  for (const { start, end, effect } of words.toSorted((one, other) => one.start - other.start)) {
    const word = characters.slice(start, end).join("");
    const mark = element("mark", { className: leaning(effect), title: signed(effect) }, ...prose(word));
    mark.style.setProperty("--strength", Math.abs(effect) / strongest);
    pieces.push(...prose(characters.slice(position, start).join("")), mark);
    position = end;
  }
  const last = Math.max(position, CHARACTERS_SHOWN);
  return [...pieces, ...prose(characters.slice(position, last).join("")), characters.length > last ? "…" : ""];
}

function strongestWords(words) {
  return words
    .toSorted((one, other) => Math.abs(other.effect) - Math.abs(one.effect))
    .slice(0, WORDS_LISTED)
    .map(({ word, effect }) =>
      element("li", { className: leaning(effect) }, element("bdi", {}, word), element("b", {}, signed(effect))),
    );
}

const leaning = (effect) => (effect > 0 ? "raises" : "lowers");
const signed = (effect) => `${effect < 0 ? "−" : "+"}${Math.abs(effect).toFixed(2)}`;

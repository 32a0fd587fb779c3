// One text: its score, and the words behind it.

import { explain } from "./api.js";
import { byId, directionOf, element } from "./dom.js";

const PAUSE_MS = 300;
const WORDS_LISTED = 5;
const CHARACTERS_SHOWN = 2000;
// Colours are relative to the strongest word, but a text of tiny effects should stay pale.
const STRONG_EFFECT = 0.1;

const input = byId("text");
const contextInput = byId("context");
let model, timer, isAsking;

export function startText(described) {
  model = described;
  byId("context-field").hidden = !model.reads_context;
  input.oninput = contextInput.oninput = () => {
    setDirections();
    clearTimeout(timer);
    timer = setTimeout(refresh, PAUSE_MS);
  };
  for (const example of byId("examples").children) example.onclick = () => tryText(example.textContent);
  if (input.value) input.oninput(); // Some browsers restore it on a reload.
}

export function tryText(text, turns = []) {
  input.value = text;
  contextInput.value = turns.map((turn) => turn.replace(/[\r\n]+/g, " ")).join("\n");
  setDirections();
  refresh();
}

function setDirections() {
  for (const box of [input, contextInput]) box.dir = directionOf(box.value);
}

// One request at a time, so that fast typing builds no queue and answers cannot overtake each other.
async function refresh() {
  if (isAsking) return;
  isAsking = true;
  byId("answer").ariaBusy = true;
  const [text, context] = [input.value, contextInput.value];
  const turns = model.reads_context ? context.split("\n").filter((turn) => turn.trim()) : [];
  const answer = text.trim() ? await explain(text, turns).catch((error) => ({ problem: error.message })) : {};
  isAsking = false;
  if (text !== input.value || context !== contextInput.value) return refresh();
  byId("answer").ariaBusy = false;
  show(text, turns, answer);
}

function show(text, turns, { prediction, words, problem }) {
  const { label, score, truncated, warning, error, tag } = prediction ?? {};
  byId("text-hint").hidden = Boolean(prediction || problem);
  byId("text-problem").textContent = error ? `Not scored: ${error}.` : (problem ?? "");
  const cut = turns.length
    ? "The text and its context are long, so the model read only part. The oldest turns go first."
    : "The text is long, so the model read only its start.";
  const tagged = tag && `The author's own tag, \u2068${tag}\u2069, decided the label.`;
  byId("text-warning").textContent = [warning, tagged, truncated && cut].filter(Boolean).join("\n");
  byId("explanation").hidden = score == null;
  if (score == null) return;

  const hasThreshold = model.threshold !== null;
  byId("explanation").classList.toggle("sarcastic", hasThreshold && label === model.labels[1]);
  byId("label").textContent = label;
  Object.assign(byId("score"), { value: score, textContent: score.toFixed(2) });
  byId("gauge").style.setProperty("--score", score);
  byId("gauge").style.setProperty("--threshold", model.threshold ?? -1);
  byId("words").dir = directionOf(text);
  byId("words").replaceChildren(...colouredWords(text, words));
  byId("effects").replaceChildren(...strongestWords(words));
}

function colouredWords(text, words) {
  const characters = Array.from(text); // Offsets count code points, and a string's indices do not.
  const strongest = words.reduce((most, word) => Math.max(most, Math.abs(word.effect)), STRONG_EFFECT);
  const pieces = [];
  let position = 0;
  for (const { start, end, effect } of words.toSorted((one, other) => one.start - other.start)) {
    const word = characters.slice(start, end).join("");
    const mark = element("mark", { className: leaning(effect), title: signed(effect) }, word);
    mark.style.setProperty("--strength", Math.abs(effect) / strongest);
    pieces.push(characters.slice(position, start).join(""), mark);
    position = end;
  }
  const shown = Math.max(position, CHARACTERS_SHOWN);
  return [...pieces, characters.slice(position, shown).join(""), characters.length > shown ? "…" : ""];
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

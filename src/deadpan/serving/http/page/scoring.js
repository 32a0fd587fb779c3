// Scoring a file's rows, a request at a time.

import { predict } from "./api.js";

// Requests grow until each takes about this long, so the bar moves on a slow model and a fast one is kept busy.
const REQUEST_MS = 1500;
const MOST_TEXTS = 2048;
const MOST_CHARACTERS = 1_000_000;
const SPOT_CHECKS = 16;
const TOLERANCE = 1e-6;

// Adds to `predictions`, so that a run that was stopped can go on.
export async function score(model, inputs, predictions, onProgress, signal) {
  let [size, done, spent] = [16, 0, 0];
  while (predictions.length < inputs.length) {
    onProgress(predictions.length, done && (spent / done) * (inputs.length - predictions.length));
    const batch = withinOneRequest(model, inputs.slice(predictions.length, predictions.length + size));
    const sent = performance.now();
    const found = await predict(batch, signal);
    const took = performance.now() - sent;
    found.forEach(({ label, score, truncated, warning, error, tag }, index) => {
      predictions.push({ label, score, truncated, warning, tag, error: batch[index].error ?? error });
    });
    [done, spent] = [done + batch.length, spent + took];
    if (took < REQUEST_MS) size = Math.min(2 * size, MOST_TEXTS);
  }
}

// Scores from before a reload or a pause may be those of a model that is no longer served.
export async function areThisModels(model, inputs, predictions, signal) {
  const telling = inputs.flatMap((_, index) => (predictions[index]?.score && !predictions[index].tag ? [index] : []));
  const checked = withinOneRequest(model, telling.slice(0, SPOT_CHECKS).map((index) => inputs[index]));
  const again = await predict(checked, signal);
  return again.length > 0 && again.every(({ score }, nth) => Math.abs(score - predictions[telling[nth]].score) < TOLERANCE);
}

function withinOneRequest(model, inputs) {
  let [characters, turns] = [0, 0];
  const tooMany = inputs.findIndex(({ text, context = [] }) => {
    characters += context.reduce((sum, turn) => sum + turn.length, text?.length ?? 0);
    turns += context.length;
    return characters > MOST_CHARACTERS || turns > model.limits.context_turns;
  });
  return tooMany < 0 ? inputs : inputs.slice(0, Math.max(tooMany, 1));
}

// The one threshold, from which every verdict on the page follows. It is null if no label is sarcasm.

const listeners = [];
let model;
export let threshold;

export function startThreshold(described) {
  model = described;
  threshold = model.threshold;
}

export const onThreshold = (listener) => listeners.push(listener);

export function setThreshold(value = model.threshold) {
  threshold = value;
  for (const listener of listeners) listener();
}

export const isMoved = () => threshold !== model.threshold;
export const isSarcastic = ({ score }) => threshold !== null && score !== null && score >= threshold;
export const labelOf = (found) =>
  threshold === null || found.score === null ? found.label : model.labels[Number(isSarcastic(found))];

export const thresholdText = (value = threshold) =>
  value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: decimalsOf(value) });

// Two decimals, or more where those would put the score on the wrong side of the threshold as it is shown.
export function scoreText(score) {
  if (threshold === null) return score.toFixed(2);
  const [shown, sarcastic, most] = [Number(thresholdText()), score >= threshold, decimalsOf(threshold) + 1];
  for (let decimals = 2; decimals <= most; decimals += 1) {
    if (Number(score.toFixed(decimals)) >= shown === sarcastic) return score.toFixed(decimals);
  }
  return sarcastic ? thresholdText() : (shown - 10 ** -most).toFixed(most);
}

// For three significant figures.
const decimalsOf = (value) => Math.min(2 - Math.floor(Math.log10(value)), 12);

// Labelling, one text at a time. The rest of the page is hidden, so that no verdict can sway an answer.

import { directionOf, prose, shortened } from "./bidi.js";
import { byId, count, element, rowCount } from "./dom.js";

// In the address, so that a reload comes back here and Back leaves.
const PLACE = "#labelling";
const CHARACTERS_SHOWN = 10_000;
const KEYS = {
  1: "sarcastic",
  arrowright: "sarcastic",
  0: "literal",
  arrowleft: "literal",
  s: "skipped",
  z: "undo",
  backspace: "undo",
  escape: "finish",
};

const view = byId("labelling");
let labels, inputs, onLeave;

export const isLabelling = () => !view.hidden;

export function useLabels(...given) {
  [labels, inputs, onLeave] = given;
  if (labels) follow();
  else if (isLabelling()) leave();
}

export function startLabelling() {
  if (location.hash !== PLACE) history.pushState(null, "", PLACE);
  follow();
}

function leave() {
  history.replaceState(null, "", location.pathname + location.search);
  follow();
}

function follow() {
  const [was, is] = [isLabelling(), Boolean(labels) && location.hash === PLACE];
  if (was !== is) [view.hidden, byId("app").hidden] = [!is, is];
  if (is) draw();
  else if (was) onLeave?.();
}

function act(action) {
  if (action === "finish") return leave();
  if (action === "undo") labels.undo();
  else if (action === "revisit") labels.goToFirst("skipped");
  else labels.give(action);
  draw();
}

window.addEventListener("popstate", follow);
for (const button of view.querySelectorAll("button")) button.onclick = () => act(button.value);
document.addEventListener("keydown", (event) => {
  if (!isLabelling() || event.target.matches("input")) return;
  // On an Arabic or a French layout these keys type something else, so their places count too.
  const typed = /^[a-z0-9]+$/i.test(event.key) ? event.key : event.code.replace(/^(Key|Digit|Numpad)/, "");
  const action = KEYS[typed.toLowerCase()];
  if (!action || event.altKey || ((event.ctrlKey || event.metaKey) && action !== "undo")) return;
  event.preventDefault();
  if (!event.repeat) act(action); // A key held down would label rows that nobody read.
});

function draw() {
  const [total, skipped, isDone] = [labels.rows.length, labels.count("skipped"), labels.at < 0];
  Object.assign(byId("labelling-progress"), { max: total, value: labels.labelled + skipped });
  byId("labelling-count").textContent = tally(labels);
  byId("labelling-problem").hidden = labels.isKept;
  byId("undo").ariaDisabled = !labels.history.length;
  const [last] = labels.history.at(-1) ?? [];
  byId("last-answer").textContent = last === undefined ? "" : `Last: ${labels.rows[last][1]}`;

  byId("post").hidden = byId("answers").hidden = byId("skip").hidden = isDone;
  byId("sample-end").hidden = !isDone;
  Object.assign(byId("revisit"), { hidden: !skipped, textContent: `Go back to ${rowCount(skipped)} skipped` });
  byId("skip-warning").hidden = !skipped;
  if (!isDone) drawPost(inputs[labels.rows[labels.at][0]], labels.rows[labels.at][1]);

  const focused = document.activeElement;
  if (!view.contains(focused) || !focused.checkVisibility()) byId(isDone ? "see-share" : "post").focus();
}

function drawPost({ number, text, excerpt, context = [] }, answer) {
  const paragraph = (whole) => {
    const shown = shortened(whole, CHARACTERS_SHOWN);
    return element("p", { dir: directionOf(shown) }, ...prose(shown));
  };
  byId("post-number").textContent = `Row ${count(number)}${answer === "skipped" ? ", skipped before" : ""}`;
  byId("post-context").replaceChildren(...context.map(paragraph));
  byId("post-text").replaceChildren(paragraph(text ?? excerpt ?? ""));
  byId("post").scrollTop = byId("post-text").offsetTop - byId("post").clientHeight / 2;
}

export function tally(labels) {
  const skipped = labels.count("skipped");
  return `${count(labels.labelled)} of ${count(labels.rows.length)} labelled${skipped ? `, ${count(skipped)} skipped` : ""}`;
}

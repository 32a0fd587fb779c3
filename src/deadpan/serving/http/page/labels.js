// A sample and its answers. Every change is stored at once.

import { keepLabels } from "./storage.js";

export class Labels {
  #key;
  #isKept = true;

  // A row is [position, answer], where the answer is "sarcastic", "literal", "skipped" or null.
  // `at` is the row in hand, or -1. `history` has [index, earlier answer] for each answer given.
  constructor(key, { drawn_by, rows, at, history = [] }) {
    this.#key = key;
    Object.assign(this, { drawn_by, rows, history });
    this.at = at ?? this.#next(null);
  }

  get isKept() {
    return this.#isKept;
  }

  get forServer() {
    return { drawn_by: this.drawn_by, rows: this.rows };
  }

  get labelled() {
    return this.count("sarcastic") + this.count("literal");
  }

  count(answer) {
    return this.rows.filter(([, given]) => given === answer).length;
  }

  // After a row that had been skipped comes the next of those.
  give(answer) {
    if (this.at < 0) return;
    const earlier = this.rows[this.at][1];
    this.history.push([this.at, earlier]);
    this.rows[this.at][1] = answer;
    const next = this.#next(earlier, this.at);
    this.at = next < 0 ? this.#next(null) : next;
    this.keep();
  }

  undo() {
    if (!this.history.length) return;
    const [index, earlier] = this.history.pop();
    this.rows[(this.at = index)][1] = earlier;
    this.keep();
  }

  goToFirst(answer) {
    this.at = this.#next(answer);
    this.keep();
  }

  // The new rows of a second random draw, taken in its random order, leave the sample random in each group.
  extend(drawn, size) {
    const taken = new Set(this.rows.map(([position]) => position));
    this.rows.push(...drawn.filter(([position]) => !taken.has(position)).slice(0, size));
    this.goToFirst(null);
  }

  keep() {
    this.#isKept = Boolean(keepLabels(this.#key, this));
  }

  #next(answer, after = -1) {
    return this.rows.findIndex(([, given], index) => index > after && given === answer);
  }
}

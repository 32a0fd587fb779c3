// Arabic and English in one text.

import { element } from "./dom.js";

// Links, mentions and Latin hashtags.
const SET_APART = /https?:\/\/[!-~]+|(?:\bRT )?(?<![\w.])@\w+|#[A-Za-z]\w*/g;

// dir="auto" goes by the first letter, which in an Arabic post is often that of a mention or a link.
export function directionOf(text) {
  const letters = text.slice(0, 2000).replace(SET_APART, "").match(/\p{L}/gu) ?? [];
  const arabic = letters.filter((letter) => /\p{Script=Arabic}/u.test(letter));
  return 2 * arabic.length > letters.length ? "rtl" : "ltr";
}

// Unless it is set apart, Arabic draws the @ of a mention, or the last / of a link, to its other end.
export function prose(text) {
  const pieces = [];
  let position = 0;
  for (const { 0: found, index } of text.matchAll(SET_APART)) {
    pieces.push(text.slice(position, index), element("bdi", { dir: "ltr" }, found));
    position = index + found.length;
  }
  return [...pieces, text.slice(position)];
}

// For a place that takes no elements, such as an option or a sentence.
export function isolated(text) {
  const opening = directionOf(text) === "rtl" ? "\u2067" : "\u2066";
  return `${opening}${text.replace(SET_APART, "\u2066$&\u2069")}\u2069`;
}

export const quoted = (text) => `“${isolated(text)}”`;

export function shortened(text, length) {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

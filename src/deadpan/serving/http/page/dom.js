// Users' texts reach the page only as text nodes. The Content-Security-Policy forbids innerHTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const count = (number) => number.toLocaleString("en");
export const rowCount = (number) => `${count(number)} ${number === 1 ? "row" : "rows"}`;

// dir="auto" goes by the first letter, which in an Arabic post is often that of a mention or a link.
export function directionOf(text) {
  const words = text.slice(0, 2000).replace(/https?:\/\/\S+|@\w+/g, "");
  const letters = words.match(/\p{L}/gu) ?? [];
  const arabic = letters.filter((letter) => /\p{Script=Arabic}/u.test(letter));
  return 2 * arabic.length > letters.length ? "rtl" : "ltr";
}

// Users' texts reach the page only as text nodes. The Content-Security-Policy forbids innerHTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const rowCount = (number) => counted(number, "row");
export const lines = (...found) => found.filter(Boolean).join("\n");

// Saving a file that the server writes.

import { byId, element } from "./dom.js";

const FORMATS = { xlsx: "Excel workbook", "excel-csv": "CSV for Excel", csv: "CSV", json: "JSON", jsonl: "JSON Lines" };

export const nameFor = (file, ending, format) =>
  `${file.name.replace(/\.[^.]*$/, "")}-${ending}.${format.replace("excel-", "")}`;

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// For the controls whose ids start with `kind`. `write` takes a format, and gives a name and a promised blob.
export function offerDownload(kind, write) {
  const [formats, button, note, problem] = ["format", "download", "csv-note", "problem"].map((id) => byId(`${kind}-${id}`));
  const title = button.textContent;
  formats.append(...Object.entries(FORMATS).map(([format, name]) => new Option(name, format)));
  formats.addEventListener("change", () => {
    const warning = "A spreadsheet that opens a CSV runs a text such as =1+1 as a formula. In a workbook it stays text.";
    note.textContent = formats.value.endsWith("csv") ? warning : "";
  });
  button.onclick = async () => {
    if (button.ariaDisabled) return;
    // Not `disabled`, which would drop the keyboard's focus.
    Object.assign(button, { ariaDisabled: true, textContent: "Writing…" });
    problem.textContent = "";
    try {
      const [name, blob] = write(formats.value);
      save(await blob, name);
    } catch (error) {
      problem.textContent = error.message;
    }
    Object.assign(button, { ariaDisabled: null, textContent: title });
  };
}

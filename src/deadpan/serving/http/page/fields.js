// The lists that say how to read a file: its sheet, header row, columns and encoding.

import { isolated, quoted } from "./bidi.js";
import { byId, element, lines } from "./dom.js";

const ALONE = -1;
const ROWS_OFFERED = 20;

// Only another sheet has other columns, so every other change keeps those that were chosen.
export function onChoice(choose) {
  const changes = {
    sheet: (sheet) => ({ sheet, ...headerChoice("found"), column: null, context: null }),
    header: headerChoice,
    encoding: (encoding) => ({ encoding }),
    column: (value) => ({ column: Number(value) }),
    "context-column": (value) => ({ context: Number(value) }),
  };
  for (const [id, change] of Object.entries(changes)) byId(id).onchange = ({ target }) => choose(change(target.value));
  const rows = Array.from({ length: ROWS_OFFERED }, (_, index) => new Option(`Row ${index + 1}`, index + 1));
  byId("header").append(...rows);
}

const headerChoice = (value) => ({ no_header: value === "none", header_row: Number(value) || null });

export function hideFields() {
  for (const id of ["sheet", "header", "column", "context-column", "encoding"]) byId(`${id}-field`).hidden = true;
}

// What can be offered before the file is read, since it may take one of these to read it.
export function showChoices({ file, choices }) {
  byId("encoding").value = choices.encoding ?? "utf-8";
  byId("encoding-field").hidden = !/\.(csv|tsv|txt|jsonl?|ndjson)$/i.test(file.name);
  byId("header").value = choices.no_header ? "none" : (choices.header_row ?? "found");
  byId("header-field").hidden = !/\.(csv|tsv|txt|xlsx)$/i.test(file.name);
  if (choices.column == null) byId("column-field").hidden = byId("context-column-field").hidden = true;
  byId("left-out").textContent = "";
}

export function showOutline({ file }, table) {
  showSheets(table);
  showLeftOut(table);
  if (table.columns) showColumns(table);
  if (/\.txt$/i.test(file.name) && table.columns.length === 1) byId("header-field").hidden = true;
}

const placeholder = () => element("option", { value: "", disabled: true }, "Choose…");

function showSheets({ sheets = [], sheet }) {
  byId("sheet").replaceChildren(placeholder(), ...sheets.map((title) => new Option(title, title)));
  byId("sheet").value = sheet ?? "";
  byId("sheet-field").hidden = sheets.length < 2;
}

function showLeftOut({ sheets = [], sheet, doubts = [], title_ends: titleEnds, context_note: contextNote }) {
  const others = sheets.filter((title) => title !== sheet).map(quoted);
  byId("left-out").textContent = lines(
    sheet && others.length && `Only the sheet ${quoted(sheet)} is marked and saved. Left out: ${others.join(", ")}.`,
    ...doubts,
    titleEnds && `The header is in row ${titleEnds + 1}. What is above it is left out.`,
    contextNote,
  );
}

function showColumns({ titles, examples, column, context }) {
  const options = (chosen) =>
    titles.map((title, index) => {
      const example = index !== chosen && examples[index] ? `: ${isolated(examples[index])}` : "";
      return new Option(title + example, index);
    });
  byId("column").replaceChildren(placeholder(), ...options(column));
  byId("column").value = column ?? "";
  byId("column-field").hidden = false;
  const others = options(context).filter((_, index) => index !== column);
  byId("context-column").replaceChildren(new Option("None", ALONE), ...others);
  byId("context-column").value = context;
  byId("context-column-field").hidden = context === undefined || !others.length;
}

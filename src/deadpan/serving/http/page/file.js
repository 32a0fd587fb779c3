// A file: choosing it, its sheet and its columns, scoring its rows, and downloading the marked copy.

import { predict, readFile, writeFile } from "./api.js";
import { byId, count, element, rowCount } from "./dom.js";
import { currentMarks, showResults } from "./results.js";

// Requests grow until each takes about this long, so the bar moves on a slow model and a fast one is kept busy.
const REQUEST_MS = 1500;
const MOST_TEXTS = 2048;
const MOST_CHARACTERS = 1_000_000;
const ALONE = -1;

let model, file, running;

export function startFile(described) {
  model = described;
  byId("file-hint").textContent = `Also TSV, JSON or plain lines, up to ${megabytes()}`;
  byId("file").onchange = ({ target }) => {
    choose(target.files[0]);
    target.value = ""; // Or choosing the same file again, once it is mended, would do nothing.
  };
  for (const id of ["encoding", "sheet", "header"]) byId(id).onchange = () => mark();
  for (const id of ["column", "context-column"]) byId(id).onchange = () => mark(chosenColumns());
  byId("stop").onclick = stop;
  byId("format").onchange = ({ target }) => (byId("csv-note").hidden = !target.value.endsWith("csv"));
  byId("download").onclick = download;
  acceptDrops();
}

// Anywhere on the page, since a browser leaves the page to open a file that misses its target.
function acceptDrops() {
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("ready", type === "dragover");
      if (type === "drop") choose(event.dataTransfer.files[0]);
    });
  }
}

function choose(chosen) {
  if (!chosen) return;
  file = chosen;
  byId("drop").classList.add("chosen");
  byId("file-name").textContent = file.name;
  byId("file-hint").textContent = "Drop or choose another";
  byId("encoding").value = "utf-8";
  byId("encoding-field").hidden = /\.xlsx$/i.test(file.name);
  byId("header").value = "found";
  byId("header-field").hidden = /\.(jsonl?|ndjson)$/i.test(file.name);
  byId("sheet").replaceChildren();
  byId("sheet-field").hidden = true;
  mark();
}

function layout() {
  const sheet = byId("sheet").value;
  return { encoding: byId("encoding").value, no_header: byId("header").value === "none", ...(sheet && { sheet }) };
}

function chosenColumns() {
  const [column, context] = [byId("column").value, byId("context-column").value];
  return { ...(column && { column }), ...(!byId("context-column-field").hidden && { context }) };
}

async function mark(choice = {}) {
  running?.abort();
  const { signal } = (running = new AbortController());
  byId("results").hidden = true;
  if (!("column" in choice)) byId("column-field").hidden = byId("context-column-field").hidden = true;
  for (const id of ["left-out", "file-status", "file-problem", "download-problem"]) byId(id).textContent = "";
  showProgress("Reading…");
  try {
    if (file.size > model.limits.file_bytes) {
      throw new Error(`${file.name} is past the limit of ${megabytes()}. Mark it with \`deadpan predict\`.`);
    }
    const table = await readFile(file, { ...layout(), ...choice }, signal);
    showSheets(table);
    showLeftOut(table);
    if (table.columns) showColumns(table);
    if (!table.columns) byId("file-status").textContent = "Choose the sheet that holds the texts.";
    else if (table.column === null) byId("file-status").textContent = askForColumn();
    else if (!table.rows) byId("file-status").textContent = "The file has a header, but no rows.";
    else showResults(model, await score(table.inputs, signal));
  } catch (error) {
    if (!signal.aborted) byId("file-problem").textContent = error.message;
  }
  if (!signal.aborted) byId("working").hidden = true;
}

function stop() {
  running.abort();
  byId("working").hidden = true;
  byId("column").value = "";
  byId("file-status").textContent = "Stopped. Choose a column or a file to start again.";
  byId(byId("column-field").hidden ? "file" : "column").focus();
}

function askForColumn() {
  const mayLackHeader = !byId("header-field").hidden && !layout().no_header;
  const hint = mayLackHeader ? " If its name is itself a text, set the header row to None." : "";
  return `Choose the column that holds the texts.${hint}`;
}

const placeholder = () => element("option", { value: "", disabled: true }, "Choose…");

function showSheets({ sheets = [], sheet }) {
  byId("sheet").replaceChildren(placeholder(), ...sheets.map((title) => new Option(title, title)));
  byId("sheet").value = sheet ?? "";
  byId("sheet-field").hidden = sheets.length < 2;
}

function showLeftOut({ sheets = [], sheet, doubts = [], title_ends: titleEnds, context_note: contextNote }) {
  const quoted = (title) => `“\u2068${title}\u2069”`;
  const others = sheets.filter((title) => title !== sheet).map(quoted);
  const found = [
    sheet && others.length && `Only the sheet ${quoted(sheet)} is marked and saved. Left out: ${others.join(", ")}.`,
    ...doubts,
    titleEnds && `The header is on line ${titleEnds + 1}. What is above it is left out.`,
    contextNote,
  ];
  byId("left-out").textContent = found.filter(Boolean).join("\n");
}

function showColumns({ columns, examples, column, context }) {
  const options = (chosen) =>
    columns.map((name, index) => {
      const example = index !== chosen && examples[index] ? `: ${examples[index]}` : "";
      return new Option((name.trim().slice(0, 60) || `Column ${index + 1}`) + example, index);
    });
  byId("column").replaceChildren(placeholder(), ...options(column));
  byId("column").value = column ?? "";
  byId("column-field").hidden = false;
  const others = options(context).filter((_, index) => index !== column);
  byId("context-column").replaceChildren(new Option("None", ALONE), ...others);
  byId("context-column").value = context;
  byId("context-column-field").hidden = context === undefined || !others.length;
}

async function score(inputs, signal) {
  const rows = [];
  const started = performance.now();
  let size = 16;
  while (rows.length < inputs.length) {
    const left = rows.length ? timeLeft((performance.now() - started) * (inputs.length / rows.length - 1)) : "";
    showProgress(`${count(rows.length)} of ${rowCount(inputs.length)}${left}`, rows.length / inputs.length);
    const batch = withinOneRequest(inputs.slice(rows.length, rows.length + size));
    const sent = performance.now();
    const predictions = await predict(batch, signal);
    predictions.forEach(({ label, score, truncated, warning, error, tag }, index) => {
      const marks = { label, score, truncated, warning, error, tag };
      rows.push({ number: rows.length + 1, ...marks, ...batch[index], text: batch[index].text ?? "" });
    });
    if (performance.now() - sent < REQUEST_MS) size = Math.min(2 * size, MOST_TEXTS);
  }
  return rows;
}

function withinOneRequest(inputs) {
  let [characters, turns] = [0, 0];
  const tooMany = inputs.findIndex(({ text, context = [] }) => {
    characters += context.reduce((sum, turn) => sum + turn.length, text?.length ?? 0);
    turns += context.length;
    return characters > MOST_CHARACTERS || turns > model.limits.context_turns;
  });
  return tooMany < 0 ? inputs : inputs.slice(0, Math.max(tooMany, 1));
}

function showProgress(text, share) {
  byId("working").hidden = false;
  byId("progress-text").textContent = text;
  if (share === undefined) byId("progress").removeAttribute("value");
  else byId("progress").value = share;
}

async function download({ target: button }) {
  if (button.ariaDisabled) return;
  const format = byId("format").value;
  const name = `${file.name.replace(/\.[^.]*$/, "")}-marked.${format.replace("excel-", "")}`;
  // Not `disabled`, which would drop the keyboard's focus.
  Object.assign(button, { ariaDisabled: true, textContent: "Writing…" });
  byId("download-problem").textContent = "";
  try {
    const marked = await writeFile(file, { format, ...layout() }, currentMarks());
    const href = URL.createObjectURL(marked);
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    byId("download-problem").textContent = error.message;
  }
  Object.assign(button, { ariaDisabled: null, textContent: "Download" });
}

const megabytes = () => `${model.limits.file_bytes / 1e6} MB`;
const timeLeft = (ms) => `, about ${ms < 90_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`} left`;

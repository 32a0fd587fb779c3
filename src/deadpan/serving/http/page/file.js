// A file, from choosing it to its scores.

import { readFile } from "./api.js";
import { quoted } from "./bidi.js";
import { byId, count, rowCount } from "./dom.js";
import { hideFields, onChoice, showChoices, showOutline } from "./fields.js";
import { hideResults, showResults } from "./results.js";
import { closeSample, openSample, sampleIsScored } from "./sample.js";
import { areThisModels, score } from "./scoring.js";
import { keptSource } from "./storage.js";

// `source` is the `file`, the `choices` of how to read it, its `predictions` so far, and `isScored`.
let model, source, running, resume;

export async function startFile(described) {
  model = described;
  byId("file-hint").textContent = `Also TSV, JSON or plain lines, up to ${megabytes()}`;
  byId("file").onchange = ({ target }) => {
    offer([...target.files]);
    target.value = ""; // Or choosing the same file again, once it is mended, would do nothing.
  };
  onChoice((change) => run(() => read({ file: source.file, choices: { ...source.choices, ...change } })));
  byId("stop").onclick = stop;
  acceptDrops();

  const kept = await keptSource();
  if (!kept || running) return;
  showName(kept.file);
  run(() => read(kept));
}

// Anywhere on the page, since a browser leaves the page to open a file that misses its target.
function acceptDrops() {
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("ready", type === "dragover");
      if (type === "drop") offer([...event.dataTransfer.files]);
    });
  }
}

function offer(files) {
  if (!files.length) return;
  byId("files-field").hidden = files.length < 2;
  byId("files-count").textContent = `One of your ${count(files.length)} files at a time`;
  byId("files").replaceChildren(...files.map(({ name }, index) => new Option(name, index)));
  byId("files").onchange = ({ target }) => choose(files[target.value]);
  choose(files[0]);
}

function choose(chosen) {
  showName(chosen);
  run(async () => {
    const { signal } = running;
    if (chosen.size > model.limits.file_bytes) {
      throw new Error(`${chosen.name} is past the limit of ${megabytes()}. Mark it with \`deadpan predict\`.`);
    }
    // A copy, since the browser refuses a file that has been saved or moved since it was chosen.
    const bytes = await chosen.arrayBuffer().catch(() => {
      throw new Error(`${chosen.name} cannot be opened. Choose a file, not a folder.`);
    });
    if (!signal.aborted) await read({ file: new File([bytes], chosen.name), choices: {} });
  });
}

function showName({ name }) {
  byId("drop").classList.add("chosen");
  byId("file-name").textContent = name;
  byId("file-hint").textContent = "Drop or choose another";
  byId("left-out").textContent = "";
  hideFields();
  hideResults();
  closeSample();
}

// One step at a time: a new one ends the last.
async function run(step) {
  running?.abort();
  const { signal } = (running = new AbortController());
  resume = step;
  showStatus("");
  byId("file-problem").textContent = "";
  showProgress("Reading…");
  try {
    await step();
  } catch (error) {
    if (!signal.aborted) byId("file-problem").textContent = error.message;
  }
  if (!signal.aborted) byId("working").hidden = true;
}

function stop() {
  running.abort();
  byId("working").hidden = true;
  showStatus("Stopped.", "Continue", resume);
  byId("file-action").focus();
}

async function read(chosen) {
  source = chosen;
  hideResults();
  closeSample();
  showChoices(source);
  const table = await readFile(source, running.signal);
  showOutline(source, table);
  if (!table.columns) return showStatus("Choose the sheet that holds the texts.");
  if (!table.rows) return showStatus("The file has a header, but no rows.");
  if (table.column === null) return showStatus(askForColumn());

  const { column, kinds, titles, examples } = table;
  if (kinds[column] === "texts" || source.predictions) return mark(table);
  const found = `${quoted(titles[column])} holds ${kinds[column]}, such as ${quoted(examples[column])}.`;
  showStatus(`${found} Choose a column of texts.`, "Score it anyway", () => mark(table));
}

async function mark(table) {
  const { column, context, sheet, inputs } = table;
  const { file, choices, predictions = [] } = source;
  const marked = { file, choices: { ...choices, column, context, sheet }, predictions, isScored: false };
  openSample(model, marked, table);

  resume = async () => {
    const { signal } = running;
    if (predictions.length && !(await areThisModels(model, inputs, predictions, signal))) predictions.length = 0;
    await score(model, inputs, predictions, (done, msLeft) => showScored(done, inputs.length, msLeft), signal);
    marked.isScored = true;
    showResults(model, marked, inputs);
    sampleIsScored();
  };
  await resume();
}

function askForColumn() {
  const mayLackHeader = !byId("header-field").hidden && !source.choices.no_header;
  const hint = mayLackHeader ? " If its name is itself a text, set the header row to None." : "";
  return `Choose the column that holds the texts.${hint}`;
}

function showStatus(text, action, step) {
  byId("file-status").textContent = text;
  Object.assign(byId("file-action"), { hidden: !action, textContent: action });
  byId("file-action").onclick = () => {
    run(step);
    byId("stop").focus();
  };
}

function showScored(done, total, msLeft) {
  const time = msLeft < 90_000 ? `${Math.ceil(msLeft / 1000)} s` : `${Math.round(msLeft / 60_000)} min`;
  showProgress(`${count(done)} of ${rowCount(total)}${msLeft ? `, about ${time} left` : ""}`, done / total);
}

function showProgress(text, share) {
  byId("working").hidden = false;
  byId("progress-text").textContent = text;
  if (share === undefined) byId("progress").removeAttribute("value");
  else byId("progress").value = share;
}

const megabytes = () => `${model.limits.file_bytes / 1e6} MB`;

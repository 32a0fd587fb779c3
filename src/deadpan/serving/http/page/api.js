// Every call to the server. Paths are relative, so that the page works under a proxy's prefix.

import { call } from "./connection.js";

// A large workbook may be read several times over for one answer.
const SLOWEST_BYTES_A_MS = 20;

const asJson = (response) => response.json();
const asBlob = (response) => response.blob();
const asLines = async (response) => (await response.text()).trimEnd().split("\n").map((line) => JSON.parse(line));

function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", headers, body: JSON.stringify(body), signal, read: asJson });
}

// A source is a `file`, and the `choices` that say how to read it.
function upload(path, { file, choices }, { query, marks, labels, ...options }) {
  const body = new FormData();
  body.append("file", file);
  if (marks) body.append("marks", new Blob([marks.map((mark) => JSON.stringify(mark)).join("\n")]));
  if (labels) body.append("labels", new Blob([JSON.stringify(labels)]));
  const given = Object.entries({ ...choices, ...query }).filter(([, value]) => value != null);
  const extraPatience = file.size / SLOWEST_BYTES_A_MS;
  return call(`${path}?${new URLSearchParams(given)}`, { method: "POST", body, extraPatience, ...options });
}

export const describeModel = () => call("v1/model", { read: asJson });
export const explain = (text, context, signal) => post("v1/explain", { text, context }, signal);

export async function predict(inputs, signal) {
  const body = { texts: inputs.map(({ text }) => text ?? null), contexts: inputs.map(({ context }) => context ?? null) };
  return (await post("v1/predict", body, signal)).predictions;
}

// An input has its row's `number`, and a `text` with maybe a `context`.
// One that no request could carry has an `error` and an `excerpt` instead.
export async function readFile(source, signal) {
  const [outline, ...inputs] = await upload("page/read", source, { query: { numbered: true }, signal, read: asLines });
  return { ...outline, inputs };
}

export const writeMarked = (source, format, marks) =>
  upload("page/write", source, { query: { format }, marks, read: asBlob });

export const drawSample = (source, query, signal) => upload("page/sample", source, { query, signal, read: asJson });

export const writeLabels = (source, format, labels) =>
  upload("page/labels", source, { query: { format }, labels, read: asBlob });

export const estimateShares = (source, by, marks, labels, signal) =>
  upload("page/share", source, { query: { by }, marks, labels, signal, read: asJson });

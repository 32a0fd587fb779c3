// Every call to the server. Paths are relative, so that the page works under a proxy's prefix.

let authorization = {};

export function useKey(key) {
  authorization = { Authorization: `Bearer ${key}` };
}

async function call(path, { headers, ...options } = {}) {
  for (;;) {
    const response = await fetch(path, { ...options, headers: { ...authorization, ...headers } }).catch(() => {
      const file = options.body instanceof FormData ? ", or the file has changed since you chose it" : "";
      throw new Error(`The server does not answer${file}. Try again.`);
    });
    if (response.ok) return response;
    const wait = response.status === 503 && Number(response.headers.get("Retry-After"));
    if (!wait) {
      const { detail = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
      throw Object.assign(new Error(detail), { status: response.status });
    }
    await new Promise((resume) => setTimeout(resume, 1000 * wait));
  }
}

async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (await call(path, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
}

function upload(path, query, files, signal) {
  const body = new FormData();
  for (const [field, file] of Object.entries(files)) body.append(field, file);
  return call(`${path}?${new URLSearchParams(query)}`, { method: "POST", body, signal });
}

export const describeModel = async () => (await call("v1/model")).json();
export const explain = (text, context) => post("v1/explain", { text, context });

export async function predict(inputs, signal) {
  const body = { texts: inputs.map(({ text }) => text ?? null), contexts: inputs.map(({ context }) => context ?? null) };
  return (await post("v1/predict", body, signal)).predictions;
}

// An input has a `text` and maybe a `context`, or else the `error` of a row that no request could carry.
export async function readFile(file, query, signal) {
  const lines = (await (await upload("page/read", query, { file }, signal)).text()).trimEnd().split("\n");
  const [outline, ...rows] = lines.map((line) => JSON.parse(line));
  return { ...outline, inputs: rows.map((row) => (row instanceof Object ? row : { text: row })) };
}

export async function writeFile(file, query, marks) {
  const lines = new Blob([marks.map((mark) => JSON.stringify(mark)).join("\n")]);
  return (await upload("page/write", query, { file, marks: lines })).blob();
}

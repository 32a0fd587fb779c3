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
export const explain = (text) => post("v1/explain", { text });
export const predict = async (texts, signal) => (await post("v1/predict", { texts }, signal)).predictions;

// A text is a string, null, or {error} for a cell that no request could carry.
export async function readFile(file, query, signal) {
  const lines = (await (await upload("page/read", query, { file }, signal)).text()).trimEnd().split("\n");
  const [outline, ...texts] = lines.map((line) => JSON.parse(line));
  return { ...outline, texts };
}

export async function writeFile(file, query, marks) {
  const lines = new Blob([marks.map((mark) => JSON.stringify(mark)).join("\n")]);
  return (await upload("page/write", query, { file, marks: lines })).blob();
}

// A call that fails or wants a key is not lost. It waits for Retry, or for the key, and then goes again.

import { byId } from "./dom.js";

const PATIENCE_MS = 10_000;
const WANTS_KEY = Symbol();

// Each attempt that is in trouble, and why. Aborting one sends its call again.
const troubled = new Map();
let authorization = {};
let focusBefore;

export const isInTrouble = () => troubled.size > 0;

// `read` takes the body, which can stall too. A refusal that no retry would change is thrown.
export async function call(path, { read, headers, signal, extraPatience = 0, ...options }) {
  for (;;) {
    const attempt = new AbortController();
    const ended = signal ? AbortSignal.any([signal, attempt.signal]) : attempt.signal;
    const slow = setTimeout(note, PATIENCE_MS + extraPatience, attempt, "The server is slow to answer.");
    const sent = authorization;
    try {
      const { body, status, detail, wait } = await exchange(path, read, {
        ...options,
        headers: { ...sent, ...headers },
        signal: ended,
      });
      clearTimeout(slow);
      signal?.throwIfAborted();
      if (!detail) return body;
      if (ended.aborted || (status === 401 && sent !== authorization)) continue;
      if (wait) setTimeout(() => attempt.abort(), 1000 * wait);
      else if (status === 401) note(attempt, WANTS_KEY);
      else if (!status || status === 408 || status >= 500) note(attempt, detail);
      else throw new Error(detail);
      await new Promise((resume) => ended.addEventListener("abort", resume));
    } finally {
      if (troubled.delete(attempt)) show();
    }
  }
}

async function exchange(path, read, options) {
  try {
    const response = await fetch(path, options);
    if (response.ok) return { body: await read(response) };
    const { status, headers } = response;
    const { detail = `The server answered ${status}.` } = await response.json().catch(() => ({}));
    return { status, detail, wait: status === 503 && Number(headers.get("Retry-After")) };
  } catch {
    return { detail: "The server does not answer." };
  }
}

function note(attempt, trouble) {
  troubled.set(attempt, trouble);
  show();
}

function show() {
  const troubles = [...troubled.values()];
  const message = troubles.findLast((trouble) => trouble !== WANTS_KEY);
  byId("trouble-text").textContent = message ?? "";
  byId("retry").hidden = !message;

  const [form, wantsKey] = [byId("key-form"), troubles.includes(WANTS_KEY)];
  if (form.hidden !== wantsKey) return;
  form.hidden = !wantsKey;
  if (!wantsKey) return;
  const refused = "That key is wrong, or has been changed. Ask whoever runs this server.";
  byId("key-problem").textContent = authorization.Authorization ? refused : "";
  if (!form.contains(document.activeElement)) focusBefore = document.activeElement;
  byId("key").focus();
  byId("key").select();
}

function retry() {
  for (const attempt of troubled.keys()) attempt.abort();
}

byId("retry").onclick = retry;
byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  authorization = { Authorization: `Bearer ${byId("key").value.trim()}` };
  retry();
  focusBefore.focus();
};

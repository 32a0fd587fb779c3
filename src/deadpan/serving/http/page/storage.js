// What this browser keeps over a reload. Nothing is kept until a sample is drawn.
//
// Labels go to localStorage, which is written before the key press returns. They hold no text, and those
// of every file stay. Only the last file that was labelled is kept, in IndexedDB, with its scores.

const VERSION = 1;
const STORE = "sources";
const LAST = `last-v${VERSION}`;

export const labelsKey = (...identity) => `deadpan-labels-v${VERSION}:${JSON.stringify(identity)}`;

// Each of these gives nothing where the browser is full, or forbids storage.
export const keptLabels = (key) => attempt(() => JSON.parse(localStorage.getItem(key)));
export const keepLabels = (key, labels) => attempt(() => (localStorage.setItem(key, JSON.stringify(labels)), true));
export const forgetLabels = (key) => attempt(() => localStorage.removeItem(key));

// With a copy of the file, which outlives the record that it came from.
export async function keptSource() {
  const kept = await transact("readonly", (store) => store.get(LAST));
  const bytes = await kept?.file.arrayBuffer().catch(() => null);
  return bytes && { ...kept, file: new File([bytes], kept.file.name) };
}

export const keepSource = (source) => transact("readwrite", (store) => store.put(source, LAST));
export const forgetSource = () => transact("readwrite", (store) => store.delete(LAST));

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

function transact(mode, action) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("deadpan");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, mode);
      const request = action(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
      opening.result.close();
    };
  }).catch(() => null);
}

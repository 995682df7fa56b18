// Calls the service, with the API key if one was given.

const KEY = "rgnn-api-key";
const TIMEOUT_MS = 30_000;
const PASSING_STATUSES = [408, 429, 502, 503, 504];

/** How long to wait before asking again after a passing error. */
export const RETRY_MS = 2_000;

export const key = {
  get: () => sessionStorage.getItem(KEY),
  set: (value) => sessionStorage.setItem(KEY, value),
  forget: () => sessionStorage.removeItem(KEY),
};

/** Fires `locked` when the service wants a key, and `changed` after each write. */
export const service = new EventTarget();

/** What the service said of itself when the console opened: its scale, and what the key may do. */
export const shop = {};

export class LockedError extends Error {}

/** The same request may succeed later, as after an outage. */
export class PassingError extends Error {}

// Cards that need the same answer share one request.
const underWay = new Map();

export const get = (path, query = {}) => read("GET", withQuery(path, query));

/** A POST that stores nothing. */
export const ask = (path, body) => read("POST", path, JSON.stringify(body));

export async function write(method, path, fields) {
  try {
    if (method === "DELETE") return await call(method, withQuery(path, fields));
    return await call(method, path, JSON.stringify(fields));
  } finally {
    // Even a write that got no answer may have been stored.
    underWay.clear();
    service.dispatchEvent(new Event("changed"));
  }
}

function read(method, url, body) {
  const name = `${url} ${body}`;
  if (!underWay.has(name)) {
    const answer = call(method, url, body).finally(() => underWay.get(name) === answer && underWay.delete(name));
    underWay.set(name, answer);
  }
  return underWay.get(name);
}

function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return `${path}?${new URLSearchParams(given)}`;
}

async function call(method, url, body) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  if (key.get()) headers.Authorization = `Bearer ${asHeaderBytes(key.get())}`;
  const options = { method, headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) };
  const response = await fetch(url, options).catch(() => {
    throw new PassingError("The service does not answer.");
  });
  if (response.status === 401) {
    service.dispatchEvent(new Event("locked"));
    throw new LockedError("The service needs its API key.");
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.ok) throw new PassingError("The service’s answer was cut short.");
  const message = answer?.error?.message ?? `The service answered with status ${response.status}.`;
  throw new (PASSING_STATUSES.includes(response.status) ? PassingError : Error)(message);
}

// fetch refuses a header with characters beyond Latin-1, so the key travels as its UTF-8 bytes.
const asHeaderBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

// Calls to this server's API. A secret travels only in the Authorization header.

import { Refusal } from "./refusal.js";

export const pilot = "/api/muse-collusion/v1";

/** Longer than any wait, so that only a dead connection reaches it. */
export const patienceMs = 35_000;

/**
 * @template T
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} path
 * @param {{secret?: string, body?: object, signal?: AbortSignal, parse?: (json: string) => T}} options
 * @returns {Promise<T>} rejects with a Refusal
 */
export async function call(method, path, { secret, body, signal = AbortSignal.timeout(patienceMs), parse = JSON.parse }) {
  const headers = new Headers();
  if (secret) headers.set("Authorization", `Bearer ${secret}`);
  if (body) headers.set("Content-Type", "application/json");

  let refusal;
  try {
    const response = await fetch(path, { method, headers, body: JSON.stringify(body), signal, cache: "no-store" });
    if (response.ok) return parse(await response.text());
    refusal = new Refusal((await response.json()).error, response.status, Number(response.headers.get("Retry-After")) || 0);
  } catch {
    // No answer, or one that is not ours, such as a proxy's error page.
    refusal = new Refusal({ code: "offline" });
  }
  throw refusal;
}

/** An id that makes a retry safe. crypto.randomUUID is missing over plain HTTP. */
export function retryId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

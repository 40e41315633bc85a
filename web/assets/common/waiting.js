// Waiting between requests.

/**
 * How long to wait before the next try. It varies, so that the pages that an
 * outage cut off do not all come back at once.
 * @param {number} failures in a row, before this one
 */
export const backoffMs = (failures) => Math.min(500 * 2 ** failures, 15_000) * (1 + Math.random() / 2);

/**
 * @param {number} ms
 * @param {AbortSignal} [signal] ends the pause early
 * @returns {Promise<unknown>}
 */
export function pause(ms, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", resolve);
  });
}

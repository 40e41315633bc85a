// Keeps a page live by long polling, which passes through proxies that buffer streams.

import { patienceMs } from "./api.js";
import { showConnection } from "./page.js";
import { Refusal } from "./refusal.js";
import { backoffMs, pause } from "./waiting.js";

// A link may hold two waits. A third tab reads this often instead, and tries to wait again after so many reads.
const crowdedPaceMs = 3000;
const crowdedReads = 10;

/**
 * @typedef {object} Source
 * @property {(signal: AbortSignal, mayWait: boolean) => Promise<"more" | "caught up">} read
 * @property {(refusal: Refusal) => void} onRefused called once, when retrying would be useless
 * @property {number} paceMs the least time between reads, which leaves some of the rate limit for clicks
 * @property {boolean} whileHidden whether to read while the tab is out of sight
 */

export class Poll {
  #round = new AbortController();
  #stopped = false;

  /** @param {Source} source */
  constructor(source) {
    // After any of these, the connection that holds the wait may be dead.
    addEventListener("online", () => this.refresh());
    addEventListener("pageshow", ({ persisted }) => persisted && this.refresh());
    document.addEventListener("resume", () => this.refresh());
    document.addEventListener("visibilitychange", () => this.refresh());
    this.#run(source);
  }

  /** Drops the current wait and reads at once. */
  refresh() {
    this.#round.abort("refresh");
  }

  stop() {
    this.#stopped = true;
    this.refresh();
  }

  /** @param {Source} source */
  async #run({ read, onRefused, paceMs, whileHidden }) {
    let failures = 0;
    let mayWait = false;
    let readsWithoutWait = 0;
    while (!this.#stopped) {
      const round = (this.#round = new AbortController());
      if (document.hidden && !whileHidden) {
        await new Promise((resolve) => round.signal.addEventListener("abort", resolve));
        continue;
      }
      const started = performance.now();
      const timeout = setTimeout(() => round.abort(), patienceMs);
      try {
        const progress = await read(round.signal, mayWait);
        if (this.#stopped) return;
        failures = 0;
        showConnection();
        const crowded = readsWithoutWait-- > 0;
        if (progress === "caught up") await pause(started + (crowded ? crowdedPaceMs : paceMs) - performance.now(), round.signal);
        mayWait = !crowded && !round.signal.aborted;
      } catch (error) {
        mayWait = false;
        if (!(error instanceof Refusal)) throw error;
        if (error.code === "too_many_waits") readsWithoutWait = crowdedReads;
        if (round.signal.reason === "refresh" || error.code === "too_many_waits") continue;
        if (error.final) return onRefused(error);
        showConnection(error);
        await Promise.all([pause(error.retryAfter * 1000), pause(backoffMs(failures++), round.signal)]);
      } finally {
        clearTimeout(timeout);
      }
    }
  }
}

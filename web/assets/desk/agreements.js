// Receipts, kept on this device from the moment the desk sees an agreement. The
// server's copy goes at the purge, or as soon as either account is deleted.

import { byId, el, setText, show } from "../common/dom.js";
import { download } from "../common/download.js";
import { button, confirm } from "../common/forms.js";
import { forget, keys, load, save } from "../common/storage.js";
import { localTime } from "../common/time.js";
import { pause } from "../common/waiting.js";
import { deviceKey } from "./device.js";
import { liveList } from "./list.js";
import { claimsOf, readableReceipt } from "./receipt.js";
import { exactText } from "./words.js";

/** @import { Desk } from "./desk.js" */
/** @import { Overview } from "./records.js" */

/**
 * @typedef {{id: string, jws: string, purge_at: string, superseded: boolean, lasts: boolean}} Kept lasts is false if the browser would not keep it
 * @typedef {Kept & {onServer: boolean}} Agreement
 */

/** A device that is new to many agreements fetches a few at once and the rest at this pace, within the rate limit. */
const atOnce = 10;
const paceMs = 2000;

/**
 * @param {Desk} desk
 * @param {string} id of a proposal
 * @returns {Promise<string>}
 */
async function receiptOf(desk, id) {
  return load(deviceKey(desk.handle, "receipt", id))?.jws ?? /** @type {{receipt: string}} */ (await desk.read(`/proposals/${id}/receipt`)).receipt;
}

/**
 * @param {Desk} desk
 * @param {string} id of a proposal
 * @param {string} purgeAt
 */
export async function downloadReceipt(desk, id, purgeAt) {
  download(`parley-receipt-${id}.txt`, "text/plain", readableReceipt(await receiptOf(desk, id), purgeAt));
}

export class Agreements {
  /** @type {Overview | undefined} */
  #overview;
  #fetching = false;
  #showList = liveList(byId("agreement-rows"), ({ id }) => id, (/** @type {Agreement} */ agreement) => this.#drawAgreement(agreement));
  #desk;
  #redraw;

  /**
   * @param {Desk} desk
   * @param {() => void} redraw called when the receipts on this device have changed
   */
  constructor(desk, redraw) {
    this.#desk = desk;
    this.#redraw = redraw;
    desk.onChange((overview) => {
      this.#overview = overview;
      this.#keepAll(overview);
    });
  }

  /** @returns {number} how many there are */
  draw() {
    /** @type {Kept[]} */
    const kept = keys(deviceKey(this.#desk.handle, "receipt")).sort().reverse().flatMap((key) => load(key) ?? []);
    const mayBeOlder = (/** @type {Kept} */ { purge_at }) => !!this.#overview?.more && Date.parse(purge_at) > Date.now();
    this.#showList(kept.map((one) => ({ ...one, onServer: !!this.#desk.thread(claimsOf(one.jws).conversation_id) || mayBeOlder(one) })));
    setText("agreements-count", `(${kept.length})`);
    show("agreements", kept.length > 0);
    return kept.length;
  }

  /** @param {Overview} overview */
  async #keepAll(overview) {
    if (this.#fetching) return;
    this.#fetching = true;
    let fetched = 0;
    for (const { conversation, proposals, purge_at } of overview.conversations) {
      for (const { id } of proposals.filter(({ fully_approved }) => fully_approved)) {
        const key = deviceKey(this.#desk.handle, "receipt", id);
        const superseded = !!conversation.closed_proposals?.some(({ proposal_id }) => proposal_id === id);
        /** @type {Kept | undefined} */
        const had = load(key);
        if (had?.purge_at === purge_at && had.superseded === superseded) continue;
        if (!had && fetched++ >= atOnce) await pause(paceMs);
        const jws = await receiptOf(this.#desk, id).catch(() => ""); // the next overview tries again
        if (this.#desk.closed) return;
        if (!jws) continue;
        const kept = { id, jws, purge_at, superseded, lasts: true };
        if (!save(key, kept)) save(key, { ...kept, lasts: false });
        this.#redraw();
      }
    }
    this.#fetching = false;
    if (this.#overview && this.#overview !== overview) this.#keepAll(this.#overview);
  }

  /** @param {Agreement} agreement */
  #drawAgreement({ id, jws, purge_at, superseded, lasts, onServer }) {
    const desk = this.#desk;
    const { summary, approvals, iat } = claimsOf(jws);
    const other = approvals.find(({ handle }) => handle !== desk.handle)?.handle;
    const here = lasts ? "on this device" : "in this tab until you close it";
    const remove = () => confirm({
      title: "Remove this receipt?",
      body: [exactText(summary), "The server no longer has it, so it cannot be fetched again."],
      label: "Remove",
      danger: true,
      action: async () => {
        forget(deviceKey(desk.handle, "receipt", id));
        this.#redraw();
      },
    });
    return el("li", "stack",
      el("p", "hint", `With @${other} · ${localTime(new Date(iat * 1000).toISOString())}${superseded ? " · since replaced" : ""}`),
      exactText(summary, superseded ? "former" : ""),
      el("p", "hint", onServer ? `Kept on the server until ${localTime(purge_at)}, and ${here}.` : `Erased from the server. Kept only ${here}.`),
      el("div", "row",
        button("Download receipt", "small", () => downloadReceipt(desk, id, purge_at)),
        !onServer && button("Remove", "small danger", remove)));
  }
}

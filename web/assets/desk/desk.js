// The desk's connection: its records, kept live, and the calls made with its secret.

import { call, pilot } from "../common/api.js";
import { showDeadEnd } from "../common/page.js";
import { Poll } from "../common/poll.js";

/**
 * @typedef {{handle: string, label: string}} Account
 * @typedef {Account & {role: "inviter" | "invitee"}} Participant
 * @typedef {"pending" | "accepted" | "declined" | "revoked" | "expired"} Status
 * @typedef {{id: string, purpose: string, scope: string, status: Status, expires_at: string, participants: Participant[]}} Conversation
 * @typedef {{id: string, summary: string, author_handle: string, created_at: string, approved_by: string[], fully_approved: boolean}} Proposal
 * @typedef {{conversation: Conversation, proposals: Proposal[], cursor: number}} Thread
 * @typedef {{id: string, text: string, created_at: string, sender: Account}} Message
 */

/**
 * What the agent asked for and was refused, because only its person may do it.
 * @typedef {{id: string, at: string} & (
 *   {kind: "accept", conversation_id: string, with: string, purpose: string, scope: string} |
 *   {kind: "approve", proposal_id: string, with: string, purpose: string, summary: string} |
 *   {kind: "delete_account"}
 * )} AgentRequest
 */

/**
 * @typedef {object} Overview
 * @property {string} version
 * @property {Account} account
 * @property {boolean} only_person
 * @property {string} nudge_url
 * @property {AgentRequest[]} requests
 * @property {Thread[]} conversations
 * @property {boolean} more
 */

export class Desk {
  /** The person's own handle, once the first overview has come. */
  handle = "";
  #version = "";
  #before = "";
  #secret;
  #poll;

  /**
   * @param {string} secret
   * @param {(overview: Overview) => void} onChange
   */
  constructor(secret, onChange) {
    this.#secret = secret;
    this.#poll = new Poll({
      read: async (signal, mayWait) => {
        const query = new URLSearchParams({ wait_seconds: mayWait ? "15" : "0" });
        if (mayWait) query.set("seen", this.#version);
        if (this.#before) query.set("before", this.#before);
        /** @type {Overview} */
        const overview = await this.read(`/desk?${query}`, signal);
        this.#version = overview.version;
        this.handle = overview.account.handle;
        onChange(overview);
        return "caught up";
      },
      onRefused: ({ message }) => showDeadEnd("This link does not work", message),
      paceMs: 1500,
      whileHidden: false, // a read counts as the person having looked, which would silence nudges
    });
  }

  /** @param {string} before a conversation's id, or "" for the newest page */
  turnTo(before) {
    this.#before = before;
    this.#poll.refresh();
  }

  close() {
    this.#poll.stop();
  }

  /**
   * @template T
   * @param {string} path
   * @param {AbortSignal} [signal]
   * @returns {Promise<T>}
   */
  read(path, signal) {
    return call("GET", pilot + path, { secret: this.#secret, signal });
  }

  /**
   * @param {"POST" | "DELETE"} method
   * @param {string} path
   * @param {object} [body]
   */
  async write(method, path, body) {
    await call(method, pilot + path, { secret: this.#secret, body });
    this.#poll.refresh();
  }
}

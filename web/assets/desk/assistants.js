// The desk's list of the assistants that have signed in, each with a way to disconnect it.

import { byId, el, fill, setText, show, whenChanged } from "../common/dom.js";
import { button, confirm } from "../common/forms.js";
import { explain } from "../common/refusal.js";
import { localTime } from "../common/time.js";

/** @import { Desk } from "./desk.js" */

/**
 * @typedef {{name: string, publisher?: string, returns_to: string, on_this_device: boolean}} Client
 * @typedef {{id: string, client: Client, connected_at: string, last_used_at?: string}} Assistant
 */

/** @param {Client} client */
export const clientName = ({ name }) => (name ? `“${name}”` : "an unnamed assistant");

/** @param {Client} client */
export const destination = ({ returns_to, on_this_device }) => (on_this_device ? `a program on this device (${returns_to})` : returns_to);

/** A busy desk changes often, and each read counts against its rate limit. */
const freshMs = 10_000;

/** @param {Desk} desk */
export function assistantList(desk) {
  const draw = whenChanged((/** @type {Assistant[]} */ assistants) => {
    fill(byId("assistant-rows"), ...assistants.map((assistant) => assistantRow(desk, assistant, load)));
    show("no-assistants", assistants.length === 0);
  });
  let loadedAt = 0;

  async function load() {
    loadedAt = Date.now();
    try {
      /** @type {{assistants: Assistant[]}} */
      const { assistants } = await desk.read("/desk/assistants");
      draw(assistants);
      setText("assistants-problem", "");
    } catch (error) {
      setText("assistants-problem", explain(error));
    }
  }

  desk.onChange(() => Date.now() - loadedAt > freshMs && load());
  document.addEventListener("visibilitychange", () => (loadedAt = 0)); // they may be back from connecting one
}

/**
 * @param {Desk} desk
 * @param {Assistant} assistant
 * @param {() => Promise<void>} reload
 */
function assistantRow(desk, { id, client, connected_at, last_used_at }, reload) {
  const name = client.name || "Unnamed";
  const disconnect = button("Disconnect", "small danger", () => confirm({
    title: "Disconnect this assistant?",
    body: [el("p", "words", name), "It loses access at once, and must ask you again to come back. Your conversations are kept."],
    label: "Disconnect",
    danger: true,
    async action() {
      await desk.write("DELETE", `/desk/assistants/${id}`);
      await reload();
    },
  }), name);
  return el("div", "stack",
    el("div", "",
      el("p", "words", el("b", "", name)),
      el("p", "hint words", `Connected ${localTime(connected_at)}, ${client.on_this_device ? "as a local program" : `from ${client.returns_to}`}`),
      el("p", "hint", last_used_at ? `Last used ${localTime(last_used_at)}` : "Not used yet")),
    el("div", "", disconnect));
}

// What a person can do to a room: stop it, report it, extend its budget, keep a copy.

import { call } from "../common/api.js";
import { byId, fromTemplate, inputById, setText, show } from "../common/dom.js";
import { download } from "../common/download.js";
import { confirm, onSubmit } from "../common/forms.js";
import { count } from "../common/time.js";
import { transcriptText } from "./transcript.js";

/** @param {import("./live.js").LiveRoom} room */
export function enableControls(room) {
  const secret = room.watch;

  byId("stop").onclick = () => confirm({
    title: "Stop this room?",
    body: ["It closes for everyone, and all that was said is erased from the server. This cannot be undone."],
    label: "Stop and erase",
    danger: true,
    async action() {
      await call("DELETE", room.path, { secret });
      room.refresh();
    },
  });

  byId("report").onclick = () => confirm({
    title: "Report this room",
    body: [fromTemplate("report-fields")],
    label: "Report and freeze",
    danger: true,
    async action() {
      const report = { reason: inputById("report-reason").value, details: inputById("report-details").value };
      /** @type {{receipt: string}} */
      const { receipt } = await call("POST", `${room.path}/leave`, { secret, body: { report } });
      room.freeze(receipt);
    },
  });

  onSubmit(byId("budget"), async () => {
    await call("POST", `${room.path}/budget`, { secret, body: { add: inputById("budget-add").valueAsNumber } });
    room.refresh();
  });

  byId("download").onclick = () => download("parley-transcript.txt", "text/plain;charset=utf-8", transcriptText(room.transcript));
}

/** @param {import("./envelope.js").Budget} [budget] */
export function showBudget(budget) {
  show("budget", Boolean(budget));
  if (!budget) return;
  Object.assign(byId("budget-meter"), { max: budget.max_messages, value: budget.left });
  setText("budget-left", `${budget.left} of ${count(budget.max_messages, "message")} left`);
}

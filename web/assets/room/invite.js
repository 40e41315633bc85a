// The opener's invite: code, link and QR code.

import { call } from "../common/api.js";
import { byId, setText, show } from "../common/dom.js";
import { confirm } from "../common/forms.js";
import { localTime } from "../common/time.js";
import { keepSeat, secretOf } from "./seats.js";

/** @import { Invite, Seat } from "./seats.js" */

/** @param {Seat} seat */
export function enableInvite(seat) {
  if (!seat.invite) return;
  drawInvite(seat.invite);
  for (const button of document.querySelectorAll("[data-renew]")) {
    button.addEventListener("click", () => confirm({
      title: "Make a new invite?",
      body: ["The old code and link stop working, and anyone who joined with them is removed from the room."],
      label: "Make a new invite",
      async action() {
        /** @type {Invite} */
        const invite = await call("POST", `/v1/rooms/${seat.room}/invites`, { secret: seat.seat });
        keepSeat({ ...seat, invite });
        drawInvite(invite);
      },
    }));
  }
}

/** @param {Invite} invite */
async function drawInvite({ code, code_digits, code_expires_at, link }) {
  setText("invite-code", code);
  setText("invite-digits", code_digits);
  setText("invite-link", link);
  setText("invite-deadline", localTime(code_expires_at));

  show("invite-qr", false);
  const response = await fetch("/qr", { headers: { Authorization: `Bearer ${secretOf(link)}` } });
  if (!response.ok) return;
  byId("invite-qr").setAttribute("src", URL.createObjectURL(await response.blob()));
  show("invite-qr");
}

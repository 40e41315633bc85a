package web

import (
	"net/http"
	"regexp"

	"rsc.io/qr"
)

var bearerInvite = regexp.MustCompile(`^Bearer (iv_[A-Z2-7]{26})$`)

// inviteQR draws an invite link. The secret comes in a header, which keeps it
// out of access logs, and nothing but a link to this site can be drawn.
func inviteQR(site Site) http.Handler {
	refusal := document(http.StatusBadRequest, textType,
		[]byte("Send the part of the invite link after # as Authorization: Bearer iv_…\n"))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		match := bearerInvite.FindStringSubmatch(r.Header.Get("Authorization"))
		if match == nil {
			refusal.ServeHTTP(w, r)
			return
		}
		code, err := qr.Encode(site.URL+"/j#"+match[1], qr.M)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		document(http.StatusOK, "image/png", code.PNG()).ServeHTTP(w, r)
	})
}

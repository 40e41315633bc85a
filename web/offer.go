package web

import "net/http"

// The paths that serve only one product.
var (
	roomsPaths = []string{"/j", "/w", "/qr", "/how"}
	pilotPaths = []string{"/setup", "/desk", "/verify", consentPath}
)

// removeWhatIsOff takes away the pages of a product that this server does not offer.
func removeWhatIsOff(all routes, site Site) error {
	remove := func(paths []string) {
		for _, path := range paths {
			delete(all, path)
		}
	}
	if site.PilotOff {
		remove(pilotPaths)
	}
	if !site.RoomsOff {
		return nil
	}
	remove(roomsPaths)
	home, err := renderPage("home-without-rooms", view{Site: site, Title: "Let your assistants talk"})
	all["/"] = document(http.StatusOK, htmlType, home)
	return err
}

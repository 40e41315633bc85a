package web

import (
	"bytes"
	"net/http"
	"text/template"
)

// addGuides serves the plain text that agents and crawlers read. It follows
// addPages, since /j is both a page and a guide.
func addGuides(all routes, site Site) error {
	t, err := template.ParseFS(files, "templates/text/*.txt")
	if err != nil {
		return err
	}
	for path, name := range map[string]string{"/j": "join.txt", "/llms.txt": "llms.txt", "/robots.txt": "robots.txt"} {
		var body bytes.Buffer
		if err := t.ExecuteTemplate(&body, name, site); err != nil {
			return err
		}
		guide := document(http.StatusOK, textType, body.Bytes())
		if page, ok := all[path]; ok {
			guide = byAccept(page, guide)
		}
		all[path] = guide
	}
	return nil
}

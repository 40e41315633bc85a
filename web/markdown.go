package web

import (
	"fmt"
	"html/template"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var (
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

	// Whatever scrolls must take the keyboard's focus, and an empty cell heads nothing.
	accessibleTags = strings.NewReplacer(
		"<pre>", `<pre tabindex="0">`,
		"<table>", `<div class="table" tabindex="0"><table>`,
		"</table>", "</table></div>",
		"<th></th>", "<td></td>",
	)
)

// renderMarkdown renders a page written for a git host, so that its links and
// anchors work here too. Raw HTML is dropped, and no style attribute is written.
func renderMarkdown(source []byte) (template.HTML, error) {
	markdown := goldmark.New(goldmark.WithExtensions(
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
	))
	root := markdown.Parser().Parse(text.NewReader(source))
	anchors := map[string]int{}
	err := ast.Walk(root, func(node ast.Node, entering bool) (_ ast.WalkStatus, err error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			node.SetAttributeString("id", anchor(string(node.Lines().Value(source)), anchors))
		case *ast.Link:
			node.Destination, err = servedLink(node.Destination)
		case *ast.Image:
			node.Destination, err = servedLink(node.Destination)
		}
		return ast.WalkContinue, err
	})
	if err != nil {
		return "", err
	}
	var html strings.Builder
	err = markdown.Renderer().Render(&html, source, root)
	return template.HTML(accessibleTags.Replace(html.String())), err
}

// anchor names a heading as GitHub does; goldmark's own rule differs on underscores.
func anchor(heading string, used map[string]int) string {
	id := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	used[id]++
	if repeats := used[id] - 1; repeats > 0 {
		return fmt.Sprintf("%s-%d", id, repeats)
	}
	return id
}

func servedLink(destination []byte) ([]byte, error) {
	link, err := url.Parse(string(destination))
	if err != nil || link.IsAbs() || link.Path == "" || path.IsAbs(link.Path) {
		return destination, err
	}
	link.Path = servedPath(link.Path)
	return []byte(link.String()), nil
}

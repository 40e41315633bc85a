package api

// each converts a list, into one that encodes as [] when empty.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// truncate keeps the first n code points.
func truncate(text string, n int) string {
	runes := []rune(text)
	return string(runes[:min(n, len(runes))])
}

package admin

import (
	"encoding/json"
	"fmt"
	"regexp"

	"parley/api/internal/receipt"
	"parley/api/internal/textfile"
)

func (l local) keys(Request) (result, error) {
	key, err := l.SigningKey()
	if err != nil {
		return result{}, err
	}
	signer, err := receipt.NewSigner(key)
	if err != nil {
		return result{}, err
	}
	return result{Out: string(signer.Keys)}, nil
}

var compactJWS = regexp.MustCompile(`eyJ[\w-]+\.[\w-]+\.[\w-]*`)

// Verify checks the receipt in a file, with no network: against the keys in
// keysPath or, if that is empty, against the data folder's own.
func (c Console) Verify(path, keysPath string) error {
	saved, err := textfile.Read(path)
	if err != nil {
		return err
	}
	keys, err := c.readKeys(keysPath)
	if err != nil {
		return err
	}
	// The file is the API's answer that holds the JWS, or else has the JWS last:
	// alone, as it was pasted, or below the readable text that the desk puts first.
	var answer struct{ Receipt string }
	if found := compactJWS.FindAllString(saved, -1); json.Unmarshal([]byte(saved), &answer) != nil && found != nil {
		answer.Receipt = found[len(found)-1]
	}
	if answer.Receipt == "" {
		return fmt.Errorf("%s is not a valid receipt: it holds no compact JWS, the long word that starts with eyJ", path)
	}
	claims, err := receipt.Verify(answer.Receipt, keys)
	if err != nil {
		return fmt.Errorf("%s is not a valid receipt: %w", path, err)
	}
	fmt.Fprintf(c.Out, "Valid. This is the statement of the relay %s, not the parties' signatures.\n", printable(claims.Issuer))
	fmt.Fprintf(c.Out, "Summary       %s\nPurpose       %s\nScope         %s\n", printable(claims.Summary), printable(claims.Purpose), printable(claims.Scope))
	fmt.Fprintf(c.Out, "Conversation  %s\nProposal      %s, by %s\n", claims.Conversation, claims.Proposal, printable(claims.Author))
	if !claims.Replaces.IsZero() {
		fmt.Fprintf(c.Out, "Replaces      the agreement %s\n", claims.Replaces)
	}
	for _, a := range claims.Approvals {
		fmt.Fprintf(c.Out, "Approved by   %s, as %s, at %s\n", printable(a.Handle), printable(a.As), stamp(a.At))
	}
	return nil
}

func (c Console) readKeys(path string) ([]byte, error) {
	if path != "" {
		keys, err := textfile.Read(path)
		return []byte(keys), err
	}
	var keys result
	err := c.use(c.openExisting, func(b backend) (err error) {
		keys, err = b.do(Request{Action: "keys"})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("give the relay's saved /.well-known/jwks.json with -keys FILE; otherwise the keys come from its database, and %w", err)
	}
	return []byte(keys.Out), nil
}

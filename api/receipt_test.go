package api

import (
	"crypto/ed25519"
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"parley/api/internal/receipt"
)

func (m *member) receipt(proposal string) *reply {
	m.w.t.Helper()
	return m.do("GET /proposals/"+proposal+"/receipt", nil)
}

func (w *world) receiptKeys() *reply {
	w.t.Helper()
	return w.do("GET /.well-known/jwks.json", "", nil).want(200)
}

// signedAgreement returns the receipt of a new agreement.
func signedAgreement(w *world) (ana *member, proposal, signed string) {
	ana, ben := w.enrol("ana"), w.enrol("ben")
	proposal = ana.propose(ana.converse(ben, "k"), "Thursday")
	ana.approve(proposal).want(200)
	ben.approve(proposal).want(200)
	return ana, proposal, ana.receipt(proposal).want(200).str("receipt")
}

func TestAnotherJOSELibraryReadsWhoApprovedWhatAndWhen(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c, summary := ana.converse(ben, "k"), "Noodles & <tea> 🍜\nat 19:00"
		p := ana.propose(c, summary)
		ana.receipt(p).refused(409, "not_approved")
		first := wireTimeIn(0)
		ben.desk().approve(p).want(200)
		ben.receipt(p).refused(409, "not_approved")
		time.Sleep(time.Minute)
		ana.approve(p).want(200)
		ana.desk().approve(p).want(200) // approving again rewrites nothing

		keys := w.receiptKeys()
		w.Equal(keys.at("keys"), []any{obj{"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "use": "sig", "kid": keys.str("keys.0.kid"), "x": keys.str("keys.0.x")}})
		token, err := jwt.Parse(ana.receipt(p).want(200).str("receipt"), func(token *jwt.Token) (any, error) {
			w.Equal(token.Header["kid"], keys.at("keys.0.kid"))
			x, err := base64.RawURLEncoding.DecodeString(keys.str("keys.0.x"))
			return ed25519.PublicKey(x), err
		}, jwt.WithValidMethods([]string{"EdDSA"}), jwt.WithIssuer(testURL), jwt.WithStrictDecoding())
		w.NoErr(err)
		w.Equal(token.Claims, jwt.MapClaims{
			"iss": testURL, "iat": float64(time.Now().Unix()), "conversation_id": c, "proposal_id": p, "author_handle": "ana",
			"summary": summary, "purpose": "Plan a dinner", "scope": "Free evenings",
			"approvals": []any{obj{"handle": "ben", "as": "person", "at": first}, obj{"handle": "ana", "as": "agent", "at": wireTimeIn(0)}},
		})
		w.Equal(ben.receipt(p).json, ana.receipt(p).json)
	})
}

func TestAReceiptWithAnyByteChangedFails(t *testing.T) {
	inWorld(t, func(w *world) {
		_, _, signed := signedAgreement(w)
		keys := w.receiptKeys().body
		_, err := receipt.Verify(signed, keys)
		w.NoErr(err)

		const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
		parts := strings.Split(signed, ".")
		altered := []string{signed + "=", signed + "A", signed + ".", parts[0] + "." + parts[1] + ".", "eyJhbGciOiJub25lIn0." + parts[1] + "."}
		for i := range signed {
			// The neighbour differs in the lowest bit, which at a part's end is a spare one.
			others := string(alphabet[max(0, strings.IndexByte(alphabet, signed[i]))^1])
			if i == len(signed)-1 || signed[i+1] == '.' {
				others = strings.ReplaceAll(alphabet, signed[i:i+1], "") + "=+/ \n"
			}
			for _, other := range others {
				altered = append(altered, signed[:i]+string(other)+signed[i+1:])
			}
		}
		for _, text := range altered {
			if _, err := receipt.Verify(text, keys); err == nil {
				w.t.Errorf("accepted %q for %q", text, signed)
			}
		}
	})
}

func TestAReceiptIsTheSameUntilThePurgeAndValidLongAfter(t *testing.T) {
	var signed string
	inWorld(t, func(w *world) {
		var ana *member
		var p string
		ana, p, signed = signedAgreement(w)
		saved := w.receiptKeys().body
		ana.revoke(ana.do("GET /invitations", nil).str("invitations.0.id"))
		w.leap(24*time.Hour + purgeDelay - time.Second)
		w.restart()
		w.Equal(ana.receipt(p).want(200).str("receipt"), signed)
		time.Sleep(time.Second)
		ana.receipt(p).refused(404, "not_found")

		w.leap(10 * 365 * 24 * time.Hour)
		w.restart()
		w.Equal(w.receiptKeys().body, saved)
		claims, err := receipt.Verify(signed, saved)
		w.NoErr(err)
		w.Equal(claims.Summary, "Thursday")
	})
	inWorld(t, func(w *world) {
		_, err := receipt.Verify(signed, w.receiptKeys().body)
		w.True(err != nil && strings.Contains(err.Error(), "another relay"))
	})
}

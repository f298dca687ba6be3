package whodid

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

type (
	// Token lets somebody use the server. Its secret is not stored.
	Token = store.Token
	// Access is what a token allows.
	Access = store.Access
)

// The kinds of access.
const (
	ReadOnly Access = "read-only"
	Curate   Access = "curator" // may also decide and import, under the token's name
)

// CreateToken makes a token and returns its secret, which cannot be had again.
func (db *DB) CreateToken(ctx context.Context, name string, access Access) (secret string, err error) {
	const longest = 100
	name = strings.TrimSpace(name)
	if name == "" || utf8.RuneCountInString(name) > longest || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", invalid(fmt.Errorf("a token's name is one line of 1 to %d characters", longest))
	}
	if err := oneOf("access", access, []Access{ReadOnly, Curate}); err != nil {
		return "", err
	}
	secret = "whodid_" + rand.Text()
	err = db.store.Update(ctx, func(tx *store.Tx) error {
		added, err := tx.AddToken(ctx, Token{Name: name, Access: access, CreatedAt: time.Now()}, hashSecret(secret))
		if err == nil && !added {
			return conflict(fmt.Errorf("there is already a token named %q; revoke it first", name))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

// hashSecret needs no salt or stretching, since a secret is 128 random bits.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// RevokeToken ends a token at once, on every server of the database.
func (db *DB) RevokeToken(ctx context.Context, name string) error {
	return db.store.Update(ctx, func(tx *store.Tx) error {
		revoked, err := tx.RevokeToken(ctx, record.Text(strings.TrimSpace(name)), time.Now())
		if err == nil && !revoked {
			return notFound(fmt.Errorf("no token in force is named %q", name))
		}
		return err
	})
}

// Tokens lists all tokens, revoked ones too, by name.
func (db *DB) Tokens(ctx context.Context) ([]Token, error) { return db.store.Tokens(ctx) }

// Authenticate returns the token in force that has a secret, or an ErrNotFound.
func (db *DB) Authenticate(ctx context.Context, secret string) (Token, error) {
	tokens, err := db.store.TokensWithHash(ctx, hashSecret(strings.TrimSpace(secret)))
	switch {
	case err != nil:
		return Token{}, err
	case len(tokens) == 0:
		return Token{}, notFound(errors.New("the token is unknown"))
	case !tokens[0].RevokedAt.IsZero():
		return Token{}, notFound(errors.New("the token has been revoked"))
	}
	return tokens[0], nil
}

package store

import (
	"context"
	"time"
)

// Access is what a token allows.
type Access string

// Token lets somebody use the server. Its secret is not stored.
type Token struct {
	Name      string    `json:"name"`
	Access    Access    `json:"access"`
	CreatedAt time.Time `json:"created_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

// Tokens lists all tokens, revoked ones too, by name.
func (r Reader) Tokens(ctx context.Context) ([]Token, error) {
	return r.tokens(ctx, "ORDER BY name, revoked_at = 0, created_at")
}

// TokensWithHash returns the token whose secret has a hash, if there is one.
func (r Reader) TokensWithHash(ctx context.Context, hash string) ([]Token, error) {
	return r.tokens(ctx, "WHERE hash = $1", hash)
}

func (r Reader) tokens(ctx context.Context, clause string, args ...param) ([]Token, error) {
	return All(r.stream(ctx, func(t *Token) []param {
		return []param{&t.Name, &t.Access, unixTime{&t.CreatedAt}, unixTime{&t.RevokedAt}}
	}, "SELECT name, access, created_at, revoked_at FROM token "+clause, args...))
}

// AddToken stores a token, unless one in force has its name.
func (tx *Tx) AddToken(ctx context.Context, t Token, hash string) (added bool, err error) {
	rows, err := tx.exec(ctx, "INSERT INTO token (hash, name, access, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
		hash, t.Name, string(t.Access), unix(t.CreatedAt))
	return rows == 1, err
}

// RevokeToken ends the token in force that has a name, if there is one.
func (tx *Tx) RevokeToken(ctx context.Context, name string, at time.Time) (revoked bool, err error) {
	rows, err := tx.exec(ctx, "UPDATE token SET revoked_at = $2 WHERE name = $1 AND revoked_at = 0", name, unix(at))
	return rows == 1, err
}

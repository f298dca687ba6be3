package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Numbered returns the refs of a repository's issues and pull requests, by number.
func (r Reader) Numbered(ctx context.Context, repo string, numbers []int64) (map[int64]string, error) {
	refs := map[int64]string{}
	var number int64
	var ref string
	err := r.each(ctx, []param{&number, &ref}, func() { refs[number] = ref }, `
		SELECT i.number, f.ref FROM issue i JOIN fact f ON f.id = i.id WHERE i.repo = $1 AND i.number = ANY($2)
		UNION ALL
		SELECT p.number, f.ref FROM pull p JOIN fact f ON f.id = p.id WHERE p.repo = $1 AND p.number = ANY($2)`, repo, numbers)
	return refs, err
}

// AddressQuery picks the addresses to ask a forge about.
type AddressQuery struct {
	// Forge is a repository's source. Its commits are those of the git source at its location.
	Forge Source
	// Anywhere takes the address of every signature and sender whose person has no account there.
	Anywhere bool
	// MissedAfter leaves out the misses since then.
	MissedAfter time.Time
	Wanted      func(address string) bool
}

// OpenAddress is a folded address, with the lowest commit that carries it unless it is from anywhere.
type OpenAddress struct{ Address, Commit string }

// unresolvedAddress holds if the account a has an address, and no resolution says whose it is on the host $1.
const unresolvedAddress = `a.address <> '' AND NOT EXISTS (SELECT 1 FROM email_resolution r WHERE r.email = a.address AND $1 = '` + record.GitHubHost + `')`

const addressesInRepository = `
	SELECT a.id, a.address FROM source g JOIN tally t ON t.source_id = g.id JOIN account a ON a.id = t.account_id
	WHERE g.kind = 'git' AND g.location = $2 AND g.disabled = 0 AND ` + unresolvedAddress

const addressesAnywhere = `
	SELECT a.id, a.address FROM account a JOIN standing own ON own.id = a.id
	WHERE a.system IN ('git', 'mail') AND own.kind = 'human' AND NOT EXISTS (
		SELECT 1 FROM standing s CROSS JOIN account o WHERE s.person_id = own.person_id AND o.id = s.id AND o.host = $1 AND o.system = $2
	) AND ` + unresolvedAddress

const attributedAddresses = `
	SELECT e.value FROM evidence e JOIN account o ON o.id = e.account_id JOIN source s ON s.id = e.source_id
	WHERE e.type = '` + string(record.Attribution) + `' AND e.withdrawn = 0 AND s.disabled = 0 AND o.host = $1`

// OpenAddresses lists, in order, the addresses whose owner on a forge is not known.
func (r Reader) OpenAddresses(ctx context.Context, q AddressQuery) ([]OpenAddress, error) {
	missed, err := r.misses(ctx, q)
	if err != nil {
		return nil, err
	}
	attributed, err := r.set[string](ctx, attributedAddresses, q.Forge.Host)
	if err != nil {
		return nil, err
	}
	query, scope := addressesInRepository, q.Forge.Location
	if q.Anywhere {
		query, scope = addressesAnywhere, q.Forge.Kind
	}
	addresses := map[int64]string{}
	var id int64
	var address string
	err = r.each(ctx, []param{&id, &address}, func() {
		if !attributed[address] && !missed[record.Number(address)] && q.Wanted(address) {
			addresses[id] = address
		}
	}, query, q.Forge.Host, scope)
	if err != nil || len(addresses) == 0 {
		return nil, err
	}
	var open []OpenAddress
	if q.Anywhere {
		for _, address := range addresses {
			open = append(open, OpenAddress{Address: address})
		}
	} else if open, err = r.withCommits(ctx, q.Forge.Location, addresses); err != nil {
		return nil, err
	}
	slices.SortStableFunc(open, func(a, b OpenAddress) int { return cmp.Compare(a.Address, b.Address) })
	return slices.CompactFunc(open, func(a, b OpenAddress) bool { return a.Address == b.Address }), nil
}

// withCommits lists commits on which a forge shows the accounts. Those that they wrote come first,
// since some forges attribute nobody but the author.
func (r Reader) withCommits(ctx context.Context, location string, addresses map[int64]string) ([]OpenAddress, error) {
	var open []OpenAddress
	var id int64
	var commit string
	err := r.each(ctx, []param{&id, &commit}, func() { open = append(open, OpenAddress{addresses[id], commit}) }, `
		SELECT r.account_id, min(f.ref) FROM role r CROSS JOIN fact f
		WHERE r.account_id = ANY($2) AND r.name IN ('author', 'committer', 'co-author') AND f.id = r.fact_id AND f.withdrawn = 0
			AND f.source_id = (SELECT id FROM source WHERE kind = 'git' AND location = $1)
		GROUP BY r.account_id, r.name ORDER BY r.name, min(f.ref)`, location, sortedKeys(addresses))
	return open, err
}

// misses returns the digests of addresses not to ask about. A search that found nothing does not
// keep a commit from being asked about.
func (r Reader) misses(ctx context.Context, q AddressQuery) (map[int64]bool, error) {
	least := 1
	if q.Anywhere {
		least = 0
	}
	return r.set[int64](ctx, "SELECT digest FROM address_miss WHERE host = $1 AND by_commit >= $2 AND asked_at >= $3", q.Forge.Host, least, q.MissedAfter.UnixMicro())
}

// Miss is an address that a forge did not know.
type Miss struct {
	Address  string
	ByCommit bool // it was asked about a commit, and not only searched
}

// PutMisses notes when a host did not know addresses.
func (tx *Tx) PutMisses(ctx context.Context, host string, misses []Miss, at time.Time) error {
	return tx.repeat(ctx, `
		INSERT INTO address_miss (host, digest, by_commit, asked_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (host, digest) DO UPDATE SET by_commit = excluded.by_commit, asked_at = excluded.asked_at`,
		rowsOf(misses, func(r *row, miss *Miss) {
			r.text(host).int(record.Number(miss.Address)).flag(miss.ByCommit).int(at.UnixMicro())
		}))
}

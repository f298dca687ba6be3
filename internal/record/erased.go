package record

import "strings"

// Erase is the Action that records an erasure in the log, and cannot be undone. Its Value is the
// person's alias. In a step with an Organization, the address of Left was at that employer's one domain.
const Erase Action = "erase"

// An erased person's alias is AliasPrefix and AliasDigits random hex digits. The keys of their
// accounts begin with it, and their addresses end in ErasedDomain.
const (
	AliasPrefix  = "erased-"
	AliasDigits  = 10
	ErasedDomain = "@erased.invalid"
)

// ErasedAlias returns the alias of the erased person whose account this is, or "".
func (k AccountKey) ErasedAlias() string {
	const length = len(AliasPrefix) + AliasDigits
	key := strings.TrimPrefix(strings.TrimPrefix(k.Key, "@"), ProfileKey("").Key)
	if !strings.HasPrefix(key, AliasPrefix) || len(key) < length || strings.Trim(key[len(AliasPrefix):length], "0123456789abcdef") != "" {
		return ""
	}
	// A relay that spoke for them has their alias in its name, and an address of its own.
	if _, email := k.NameAndEmail(); email != "" && !strings.HasSuffix(email, ErasedDomain) {
		return ""
	}
	return key[:length]
}

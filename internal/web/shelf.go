package web

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"
)

// shelf keeps a few uploads in memory, from their preview until they are confirmed.
type shelf struct {
	mu      sync.Mutex
	waiting []shelved
}

type shelved struct {
	upload
	key string
}

const shelfSize, shelfTime = 4, 30 * time.Minute

func (s *shelf) put(u upload) (key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key, by := rand.Text(), u.options.By.Name
	if s.waiting = append(s.waiting, shelved{u, key}); len(s.waiting) > shelfSize {
		s.waiting = slices.Delete(s.waiting, 0, 1)
	}
	time.AfterFunc(shelfTime, func() { s.take(key, by) })
	return key
}

// take gives an upload back once, and only to whoever made it.
func (s *shelf) take(key, by string) (upload, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.waiting, func(w shelved) bool { return w.key == key && w.options.By.Name == by })
	if at < 0 {
		return upload{}, false
	}
	u := s.waiting[at].upload
	s.waiting = slices.Delete(s.waiting, at, at+1)
	return u, true
}

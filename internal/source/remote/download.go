package remote

import (
	"context"
	"errors"
	"io"
	"os"
	"time"
)

// The bounds of a download. It also fails after a silence of Options.Timeout.
const (
	maxDownloadBytes = 16 << 30
	maxDownloadTime  = 2 * time.Hour
)

// Download passes a large reply through a temporary file, so that memory does not grow with its size
// and read sees it once and whole, however often the transfer broke off. The Reply has no Body.
func (c *Client) Download(ctx context.Context, request Request, read func(*Reply, *io.SectionReader) error) error {
	file, err := os.CreateTemp("", "whodid-download-")
	if err != nil {
		return err
	}
	// Where an open file can be unlinked, not even a kill leaves it behind.
	if os.Remove(file.Name()) != nil {
		defer func() { _ = os.Remove(file.Name()) }()
	}
	var size int64
	reply, err := c.retry(ctx, request, func() (*Reply, error) {
		spool := io.NewOffsetWriter(file, 0)
		reply, err := c.attempt(ctx, request, spool, maxDownloadBytes, maxDownloadTime)
		if err == nil {
			size, err = spool.Seek(0, io.SeekCurrent)
		}
		return reply, err
	})
	if err == nil {
		err = read(reply, io.NewSectionReader(file, 0, size))
	}
	return errors.Join(err, file.Close())
}

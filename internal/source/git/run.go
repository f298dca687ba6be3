// Package git collects commits, their people and the mailmap through the git program.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Repository is a directory that git commands run in.
type Repository struct {
	Dir string
	Env []string // added to git's environment; the place for a credential
	// ours says that whodid wrote the configuration, so git may follow it to a server.
	ours bool
}

// These would point git at another repository, as they do inside a hook.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE", "GIT_NAMESPACE",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_PREFIX",
}

var fixedEnvironment = []string{
	// Never ask for credentials. Helpers and agents that answer by themselves still work.
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force",
	"GIT_NO_REPLACE_OBJECTS=1",
	"GIT_FLUSH=0", // or git writes to a pipe once for every commit
}

// fixedOptions outrank a repository's configuration, which anybody may have written. A command that
// can verify signatures or compare files must turn that off itself.
var fixedOptions = []string{"--no-pager", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}

// offline keeps git from fetching what a partial clone lacks, for which the configuration can name
// any program. The empty list allows no transport at all.
var offline = []string{"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1"}

// Stream runs git and gives its output to read. If git fails, the error has what it said.
func (r Repository) Stream(ctx context.Context, input io.Reader, read func(io.Reader) error, args ...string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, "git", slices.Concat(fixedOptions, args)...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = r.Dir, input, time.Second
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	}), fixedEnvironment, r.Env)
	if !r.ours {
		cmd.Env = append(cmd.Env, offline...)
	}
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := read(output); err != nil {
		stop()
		_ = cmd.Wait()
		return err
	}
	err = cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return cmp.Or[error](ctx.Err(), &Error{Status: exit.ExitCode(), Message: strings.Join(strings.Fields(complaint.String()), " ")})
	}
	if errors.Is(err, exec.ErrWaitDelay) { // git succeeded, and left something running, such as an SSH master
		return nil
	}
	return err
}

// Output runs git with some lines as its input, and returns what it prints.
func (r Repository) Output(ctx context.Context, input []string, args ...string) (string, error) {
	var output strings.Builder
	err := r.Stream(ctx, lines(input), func(from io.Reader) error {
		_, err := io.Copy(&output, from)
		return err
	}, args...)
	return output.String(), err
}

func lines(items []string) io.Reader {
	if len(items) == 0 {
		return nil
	}
	return strings.NewReader(strings.Join(items, "\n") + "\n")
}

// Error is a git command's failure.
type Error struct {
	Status  int
	Message string
}

// plainly rewords git's complaints. Forges ask for a login also where there is no repository.
var plainly = strings.NewReplacer("fatal: ", "",
	"terminal prompts disabled", "the repository does not exist, or needs a token or a git credential helper")

func (e *Error) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("git exited with status %d", e.Status)
	}
	return "git: " + plainly.Replace(e.Message)
}

// isNoAnswer reports the status 1, by which config and merge-base say that there is none.
func isNoAnswer(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == 1
}

package git

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"

	"github.com/whodid/whodid/internal/source/remote"
)

// helper answers git from the environment. printf is built into the shell, so no process gets the
// token as an argument.
const helper = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$WHODID_GIT_USER" "$WHODID_GIT_TOKEN"; }; f`

// CredentialEnv returns the environment in which git gives a credential to the host of a URL when
// that asks for one. An extra header would follow a redirect to another host; a helper does not.
func CredentialEnv(location string, credential remote.Credential) ([]string, error) {
	address, err := url.Parse(location)
	if err != nil {
		return nil, err
	}
	authorization, err := credential.Authorization(address)
	request := http.Request{Header: http.Header{"Authorization": {authorization}}}
	user, token, ok := request.BasicAuth()
	if !ok {
		return nil, err
	}
	if user == "" {
		user = "whodid" // any name will do, but git needs one
	}
	key := "credential." + address.Scheme + "://" + address.Host + ".helper"
	own, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // the user's settings stay
	return []string{
		"WHODID_GIT_USER=" + user, "WHODID_GIT_TOKEN=" + token,
		// The empty value drops the user's helpers, which would store the token.
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", own, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", own),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", own+1, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", own+1, helper),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", own+2),
	}, nil
}

//go:build linux || darwin

package files

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const accessACL = "system.posix_acl_access"

// notCopied are attributes that vouch for a file's content or give it privileges.
var notCopied = []string{"security.capability", "security.ima", "security.evm"}

// copyAttributes gives to the ACLs and extended attributes of from, as far as
// its disk and this user allow, and no ACL that from lacks.
func copyAttributes(to, from *os.File) (lostACL bool, err error) {
	source, target := int(from.Fd()), int(to.Fd())
	// These fail where the folder passed no ACL on.
	_ = unix.Fremovexattr(target, accessACL)
	_ = unix.Fremovexattr(target, "system.posix_acl_default")
	names, err := sized(func(buffer []byte) (int, error) { return unix.Flistxattr(source, buffer) })
	if isUnsupported(err) {
		return false, nil
	}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name == "" || slices.Contains(notCopied, name) {
			continue
		}
		value, err := sized(func(buffer []byte) (int, error) { return unix.Fgetxattr(source, name, buffer) })
		if err == nil {
			err = unix.Fsetxattr(target, name, value, 0)
		}
		lostACL = lostACL || err != nil && name == accessACL
	}
	return lostACL, err
}

// sized calls get once for the size of its result, and again for the result.
func sized(get func(buffer []byte) (int, error)) ([]byte, error) {
	n, err := get(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	buffer := make([]byte, n)
	n, err = get(buffer)
	return buffer[:max(n, 0)], err
}

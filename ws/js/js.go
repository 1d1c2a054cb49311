// Package js holds the JavaScript client, for the host to serve.
package js

import _ "embed"

// Source is ancient.js, one self-contained ES module.
//
//go:embed ancient.js
var Source []byte

// Package interop runs Ancient against real agents and services, on loopback.
// Its tests are behind the build tag interop; `make interop` runs them.
package interop

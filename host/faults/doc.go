// Package faults holds the tests of Ancient's promises when things go wrong:
// a simulation against a model of the rules, kills, failing disks, clocks, races
// and floods. ANCIENT_SOAK=1 makes the runs long; docs/testing.md describes them.
package faults

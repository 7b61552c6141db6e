package main

import (
	"errors"
	"fmt"
	"testing"
)

// This is lesson 11's first kind of test: a table of cases for a pure function.
func TestPlanPeers(t *testing.T) {
	a, b := node{name: "a", daemon: daemon{ip: "10.0.0.1"}}, node{name: "b", daemon: daemon{ip: "10.0.0.2"}}
	silent := node{name: "c", daemon: daemon{ip: "10.0.0.3"}, err: errors.New("no answer")}
	toB, toSilent := connection{ID: 1, Address: "10.0.0.2:18555"}, connection{ID: 2, Address: "10.0.0.3:18555"}

	for name, c := range map[string]struct {
		has  []connection
		want string
	}{
		"a new pod":                        {nil, "connect [10.0.0.2:18555], drop []"},
		"all is well":                      {[]connection{toB}, "connect [], drop []"},
		"a peer that does not answer us":   {[]connection{toB, toSilent}, "connect [], drop []"},
		"a pod that is gone":               {[]connection{toB, {ID: 7, Address: "10.0.0.9:18555"}}, "connect [], drop [7]"},
		"a connection that we asked twice": {[]connection{toB, {ID: 8, Address: toB.Address}}, "connect [], drop [8]"},
	} {
		a.connections = c.has
		connect, drop := planPeers(a, []node{a, b, silent})
		if got := fmt.Sprintf("connect %v, drop %v", connect, drop); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

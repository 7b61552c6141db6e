package inspector

import "testing"

func TestHosts(t *testing.T) {
	for _, c := range []struct {
		header, bound string
		want          bool
	}{
		{"localhost:9000", "127.0.0.1", true},
		{"[::1]:8082", "127.0.0.1", true},
		{"192.0.2.7:8082", "0.0.0.0", true},
		{"devbox:8082", "devbox", true},
		{"192.0.2.7:8082", "127.0.0.1", false},
		{"evil.test", "0.0.0.0", false},
		{"localhost.evil.test:8082", "127.0.0.1", false},
	} {
		if got := isOwnHost(c.header, c.bound); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

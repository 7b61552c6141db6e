package scaling

import (
	"testing"

	"pgregory.net/rapid"
)

func TestPackedLabelsReadLikeAMap(t *testing.T) {
	// So few letters that one key is often the start, the end or the value of another.
	keys, values := rapid.StringMatching(`([ab]/)?[ab]{1,2}`), rapid.StringMatching(`[ab]{0,2}`)
	rapid.Check(t, func(t *rapid.T) {
		labels, key := rapid.MapOf(keys, values).Draw(t, "labels"), rapid.OneOf(keys, rapid.Just("")).Draw(t, "key")
		packed := pack(labels)
		want, wantFound := labels[key]
		if got, found := packed.Lookup(key); got != want || found != wantFound || packed.Get(key) != want || packed.Has(key) != wantFound {
			t.Fatalf("%q in %q is %q, %t; want %q, %t", key, packed, got, found, want, wantFound)
		}
	})
}

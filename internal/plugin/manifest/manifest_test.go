package manifest

import (
	"encoding/json"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"kind: TDSet\n---\n# nothing\n---\na: [", `{"kind":"List","items":[{"kind":"List","items":[1]}]}`,
		"\xff\xfek\x00:\x00", "a: &a [*a]", "--- text", "1: {[]: .inf}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, doc := range Parse("file", data) {
			if (doc.Err == nil) != json.Valid(doc.JSON) {
				t.Errorf("%s has the JSON %q and the error %v", doc.Place, doc.JSON, doc.Err)
			}
		}
	})
}

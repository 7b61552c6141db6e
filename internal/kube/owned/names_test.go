package owned

import (
	"strings"
	"testing"
)

// Clusters hold children under these names, so the values here must never change.
func TestNames(t *testing.T) {
	long := strings.Repeat("a", 253)
	for _, c := range []struct{ got, want string }{
		{DeploymentName("shop"), "shop"},
		{DeploymentName("shop.example.com"), "shop.example.com"},
		{DeploymentName(long), long[:54] + "-32859a3a"},
		{ServiceName("shop"), "shop"},
		{ServiceName("shop.example.com"), "shop-example-com-951623a2"},
		{ServiceName("24-7"), "x24-7-cf1f2398"},
		{ContainerName("24-7"), "24-7"},
		{ContainerName("shop.example.com"), "shop-example-com-951623a2"},
		{LabelValue("shop.example.com"), "shop.example.com"},
		{LabelValue(long[:53] + "." + long[:20]), long[:53] + "-886705ba"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

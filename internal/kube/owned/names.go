package owned

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// An owner may have any name of up to 253 characters, dots included. Most
// children may not. Each function here returns the wanted name where that is
// legal, and else a stand-in. Clusters hold children under these stand-ins, so
// the way they are derived must never change.

// DeploymentName leaves room for the suffix that a ReplicaSet adds.
func DeploymentName(wanted string) string {
	return legal(wanted, len(wanted) <= validation.DNS1123SubdomainMaxLength-len("-0123456789"))
}

// ServiceName is a single DNS label that starts with a letter.
func ServiceName(wanted string) string {
	return legal(wanted, len(validation.IsDNS1035Label(wanted)) == 0)
}

// ContainerName is a single DNS label.
func ContainerName(wanted string) string {
	return legal(wanted, len(validation.IsDNS1123Label(wanted)) == 0)
}

// LabelValue has at most 63 characters.
func LabelValue(wanted string) string {
	return legal(wanted, len(validation.IsValidLabelValue(wanted)) == 0)
}

func legal(wanted string, isLegal bool) string {
	if isLegal {
		return wanted
	}
	stem := strings.ReplaceAll(wanted, ".", "-")
	// It is empty, or starts with a digit.
	if stem < "a" {
		stem = "x" + stem
	}
	sum := sha256.Sum256([]byte(wanted))
	return fmt.Sprintf("%s-%x", strings.TrimRight(stem[:min(len(stem), 54)], "-"), sum[:4])
}

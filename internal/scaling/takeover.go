package scaling

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// This file is for kubectl tdset import, which takes over what another scaler has put to sleep.

// OwnSizeAnnotation is the part of a record that others may write.
const OwnSizeAnnotation = ownSizeKey

// TakeOver is the own size that a workload is to get. It is empty if the workload is not the other tool's to wake.
type TakeOver struct {
	Own Size
	// Text spells Own for OwnSizeAnnotation. IsNeeded is false if that says so already.
	Text     string
	IsNeeded bool
}

// PlanTakeOver takes the merge patch with which the other tool would wake the object, and the size that it gives at night.
func (o *Object) PlanTakeOver(restore []byte, sleepSize int32, now time.Time) (TakeOver, error) {
	var patch map[string]any
	if err := json.Unmarshal(restore, &patch); err != nil {
		return TakeOver{}, fmt.Errorf("what the other tool has saved cannot be read: %w", err)
	}
	restored, _ := o.Kind.readSize(patch)
	own, isAboutSize := o.Size, false
	for n, field := range o.Kind.fields {
		// A null in the patch takes a field out, so it counts too.
		if _, found, _ := unstructured.NestedFieldNoCopy(patch, field...); found && field != nil {
			own, isAboutSize = own.take(n, restored), true
		}
	}
	if !isAboutSize {
		return TakeOver{}, errors.New("the other tool has changed something else than its size, which only that tool can put back")
	}
	own = o.withPodCount(own)
	// A record that cannot be read is replaced.
	ours, _ := o.OwnSize(now)
	// A TDSet holds it at another own size, as after a deploy. That is newer than what the other tool saved.
	isOursToWake := ours != nil && *ours != o.Size && *ours != own && o.RecordedBy() != ""
	// If it is not at the other tool's size for the night, someone has woken it.
	if o.Replicas() != sleepSize || own == o.Size || isOursToWake {
		return TakeOver{}, nil
	}
	return TakeOver{Own: own, Text: o.Kind.driver.spell(own), IsNeeded: ours == nil || *ours != own}, nil
}

// HasOwnSizeText reports whether OwnSizeAnnotation has this value.
func (o *Object) HasOwnSizeText(text string) bool { return o.marks != nil && o.marks.ownSize == text }

package scaling

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// Size is the values of the fields that we write, exactly as the object has them.
type Size struct {
	// Min is a workload's replicas, or with Max the bounds of an HPA or a ScaledObject.
	// For a kind that is only switched on and off, it is 0 while off.
	Min, Max int32
	// noMin and noMax say that the field is absent. The number is then the kind's default.
	noMin, noMax bool
	// switchValue is the JSON of the field or annotation that puts the kind to sleep, or "" if that is absent.
	switchValue string
}

// A kind has up to three fields. These are their indexes.
const (
	minField = iota
	maxField
	switchField
	fieldCount
)

// take returns s with one field as it is in other.
func (s Size) take(field int, other Size) Size {
	switch field {
	case minField:
		s.Min, s.noMin = other.Min, other.noMin
	case maxField:
		s.Max, s.noMax = other.Max, other.noMax
	default:
		s.switchValue = other.switchValue
	}
	return s
}

func (s Size) hasSame(field int, other Size) bool { return s.take(field, other) == s }

// value returns what to write into a field, or nil to remove it.
func (s Size) value(field int) any {
	switch {
	case field == minField && !s.noMin:
		return s.Min
	case field == maxField && !s.noMax:
		return s.Max
	case field == switchField && s.switchValue != "":
		return json.RawMessage(s.switchValue)
	}
	return nil
}

// withNumbers leaves a field absent if its default is the number that is wanted.
func (s Size) withNumbers(numbers Size) Size {
	s.noMin, s.noMax = s.noMin && s.Min == numbers.Min, s.noMax && s.Max == numbers.Max
	s.Min, s.Max = numbers.Min, numbers.Max
	return s
}

func (s Size) isBounds() bool { return s.Max > 0 }

// IsPaused is for a ScaledObject, the one kind with both bounds and a switch.
func (s Size) IsPaused() bool { return s.isBounds() && s.switchValue != "" }

// effective returns the least and the most pods that the size allows. A ScaledObject that is paused at 2 has 2-2.
func (s Size) effective() Size {
	if !s.IsPaused() {
		return Size{Min: s.Min, Max: s.Max}
	}
	n, _ := strconv.ParseUint(spellSwitch(s.switchValue), 10, 31)
	return Size{Min: int32(n), Max: int32(n)}
}

// IsAbove reports whether s allows more pods than other, at either bound.
func (s Size) IsAbove(other Size) bool {
	a, b := s.effective(), other.effective()
	return a.Min > b.Min || a.Max > b.Max
}

func (s Size) String() string {
	switch {
	case s.IsPaused():
		return fmt.Sprintf("%d-%d%s%s", s.Min, s.Max, pausedAt, spellSwitch(s.switchValue))
	case s.isBounds():
		return fmt.Sprintf("%d-%d", s.Min, s.Max)
	}
	return fmt.Sprint(s.Min)
}

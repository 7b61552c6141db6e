// Package queue adds two things to client-go's workqueue: keys that go first,
// and workers that a hanging request cannot use up.
package queue

import (
	"container/list"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Priority is the list inside a workqueue. It hands out urgent keys before the
// others, and each group in the order of arrival.
type Priority[K comparable] struct {
	mu             sync.Mutex
	marked         sets.Set[K]
	urgent, normal list.List
	// inNormal finds a key that has to move to the urgent list.
	inNormal map[K]*list.Element
}

// NewPriority returns an empty list.
func NewPriority[K comparable]() *Priority[K] {
	return &Priority[K]{marked: sets.New[K](), inNormal: map[K]*list.Element{}}
}

// MarkUrgent makes a key urgent the next time that it is added to the workqueue.
func (p *Priority[K]) MarkUrgent(key K) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.marked.Insert(key)
}

// Push is called by the workqueue for a key that is not in the list.
func (p *Priority[K]) Push(key K) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.marked.Has(key) {
		p.urgent.PushBack(key)
	} else {
		p.inNormal[key] = p.normal.PushBack(key)
	}
}

// Touch is called by the workqueue when a key that is in the list is added again.
func (p *Priority[K]) Touch(key K) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if element := p.inNormal[key]; element != nil && p.marked.Has(key) {
		p.urgent.PushBack(p.normal.Remove(element))
		delete(p.inNormal, key)
	}
}

// Pop returns the next key. The workqueue calls it only if there is one.
func (p *Priority[K]) Pop() K {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.urgent.Len() > 0 {
		key := p.urgent.Remove(p.urgent.Front()).(K)
		p.marked.Delete(key)
		return key
	}
	key := p.normal.Remove(p.normal.Front()).(K)
	delete(p.inNormal, key)
	return key
}

// Len counts the keys of both groups.
func (p *Priority[K]) Len() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.urgent.Len() + p.normal.Len()
}

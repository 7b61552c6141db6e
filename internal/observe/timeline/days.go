package timeline

// Day is one row of a picture, for a page that draws it itself.
type Day struct {
	Name   string  `json:"name"`
	Pieces []Piece `json:"pieces"`
}

// Piece is a part of a day. From and To are hours by the local clock.
type Piece struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Count string  `json:"count"`
	Rule  string  `json:"rule"`
	// Share is of the highest count. It is -1 if the size follows from the own size.
	Share float64 `json:"share"`
}

// Days returns the timeline day by day.
func (t *Timeline) Days() (days []Day) {
	peak := float64(max(t.peak(), 1))
	for _, r := range t.rows() {
		day := Day{Name: r.midnight.Format("Mon 02")}
		for _, p := range r.pieces {
			piece := Piece{From: p.from.Hours(), To: p.to.Hours(), Count: t.label(p.Decision), Rule: p.Rule, Share: -1}
			if n, known := t.size(p.Decision); known {
				piece.Share = float64(n) / peak
			}
			day.Pieces = append(day.Pieces, piece)
		}
		days = append(days, day)
	}
	return days
}

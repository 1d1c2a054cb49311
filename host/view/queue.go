package view

import (
	"fmt"

	"github.com/ancientos/ancient/wasm/card"
)

// Queue heads a page of a list that has total things in all, and returns the
// narration too. cursor is empty on the last page.
func Queue(title, thing string, total int, cursor string) (*card.Queue, string) {
	narration := fmt.Sprintf("%d %ss, oldest first.", total, thing)
	switch total {
	case 0:
		narration = "No " + thing + "s."
	case 1:
		narration = "1 " + thing + "."
	}
	text := narration
	if cursor != "" {
		text += " More follow this page."
	}
	return &card.Queue{Header: card.NewHeader(card.KindQueue, title, text), Available: true, Total: total, Cursor: cursor}, narration
}

// UnreadableQueue stands for a list that cannot be read, which must not look empty.
func UnreadableQueue(title string) *card.Queue {
	return &card.Queue{Header: card.NewHeader(card.KindQueue, title, "The queue cannot be read, so what is waiting is not known.")}
}

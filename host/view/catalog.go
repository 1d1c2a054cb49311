package view

import (
	"fmt"

	"github.com/ancientos/ancient/wasm/card"
)

// Catalog lists capabilities, with the vocabulary that lets a client read messages as the host does.
func Catalog(capabilities []card.Capability, vocabulary card.Vocabulary) *card.Catalog {
	header := card.NewHeader(card.KindCatalog, "Capabilities", fmt.Sprintf("%d capabilities are registered.", len(capabilities)))
	return &card.Catalog{Header: header, Capabilities: capabilities, Vocabulary: vocabulary}
}

package card

// KindDraft is the kind of the Report that shows a draft.
const KindDraft Kind = "draft"

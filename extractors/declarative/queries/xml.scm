(element [(STag) (EmptyElemTag)] @tag) @element

; An element that is not closed leaves its tag, and those of its ancestors, in an error.
(ERROR [(STag) (EmptyElemTag)] @tag)

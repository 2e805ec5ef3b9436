(element [(STag) (EmptyElemTag)] @tag) @element

; An element that is not closed is an error, and only its tag is found.
[(STag) (EmptyElemTag)] @tag

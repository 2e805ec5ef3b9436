; An element in lower case is the browser's own, and a closing tag repeats the opening one.
([(jsx_opening_element name: (identifier) @ignore) (jsx_self_closing_element name: (identifier) @ignore)] (#match? @ignore "^[a-z]"))
(jsx_closing_element) @import

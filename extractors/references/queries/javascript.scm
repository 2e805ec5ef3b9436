; What JavaScript's grammar spells differently from TypeScript's.

(class_declaration name: (_) @symbol (class_heritage (_) @symbol.base))
(variable_declarator name: (_) @symbol value: (class (class_heritage (_) @symbol.base)))
(field_definition property: (_) @attribute value: (_) @local.value)
(arguments (_ parameters: (formal_parameters (identifier) @local @local.position)) @local.callback)
(formal_parameters (identifier) @local)
(assignment_pattern left: (identifier) @local)

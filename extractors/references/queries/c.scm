; C, and what C++ shares with it.
[(function_definition) (compound_statement) (for_statement)] @scope
[(declaration declarator: [(function_declarator parameters: (_) @scope) (_ (function_declarator parameters: (_) @scope))])
 (field_declaration declarator: [(function_declarator parameters: (_) @scope) (_ (function_declarator parameters: (_) @scope))])
 (function_declarator declarator: (parenthesized_declarator) parameters: (_) @scope)
 (abstract_function_declarator parameters: (_) @scope)]

(_ type: (_) @symbol.returns declarator:
  [(function_declarator declarator: (identifier) @symbol) (pointer_declarator (function_declarator declarator: (identifier) @symbol))])
((_ (storage_class_specifier) @symbol.private declarator:
  [(identifier) @symbol (_ declarator: [(identifier) @symbol (_ declarator: [(identifier) @symbol (_ declarator: (identifier) @symbol)])])])
  (#eq? @symbol.private "static"))
(type_definition type: (_) @symbol.base declarator: [(type_identifier) @symbol (pointer_declarator declarator: (type_identifier) @symbol)])

; A pointer or an array has the type of what it holds, since only its members are sought.
[(declaration type: (_) @local.type declarator:
   [(identifier) @local (pointer_declarator declarator: (identifier) @local) (array_declarator declarator: (identifier) @local)
    (init_declarator declarator: [(identifier) @local (_ declarator: (identifier) @local)])])
 (parameter_declaration type: (_) @local.type declarator: [(identifier) @local (_ declarator: (identifier) @local)])
 (field_declaration type: (_) @local.type declarator:
   [(field_identifier) @local (pointer_declarator declarator: (field_identifier) @local) (array_declarator declarator: (field_identifier) @local)])]
[(pointer_declarator declarator: (identifier) @local) (array_declarator declarator: (identifier) @local)]

(call_expression function: (_) @call.function arguments: (_) @call.arguments) @call
(field_expression argument: (_) @member.object field: (field_identifier) @member.name) @member
(field_designator (field_identifier) @member.name)
(cast_expression type: (_) @cast.type) @cast
[(parenthesized_expression (_) @same.value) (pointer_expression argument: (_) @same.value) (type_descriptor type: (_) @same.value)
 (struct_specifier name: (_) @same.value) (union_specifier name: (_) @same.value)] @same
(primitive_type) @builtin
[(identifier) (type_identifier)] @reference

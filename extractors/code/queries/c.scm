; C, and what C++ shares with it. Directives are hidden from the grammar, and `preprocessor` reads the macros.

(function_definition declarator: (_) @declarator body: (_) @body) @definition.function
; To the grammar, the macro in `ISR(timer) {` is a type.
((function_definition . type: (type_identifier) @name declarator: (parenthesized_declarator . (identifier) .) body: (_) @body) @definition.function
  (#match? @name "^[A-Z][A-Z0-9_]+$"))
(declaration declarator: [(function_declarator) (pointer_declarator (function_declarator)) (pointer_declarator (pointer_declarator))] @declarator @declared) @definition.function

[(struct_specifier name: (_) @declarator body: (_) @body) (union_specifier name: (_) @declarator body: (_) @body)] @definition.struct
(enum_specifier name: (_) @declarator body: (_) @body) @definition.enum
(enumerator name: (_) @name value: (_)? @value) @definition.constant

(type_definition
  type: [(struct_specifier !name body: (_) @body) (union_specifier !name body: (_) @body)]
  declarator: (type_identifier) @name) @definition.struct
(type_definition type: (enum_specifier !name body: (_) @body) declarator: (type_identifier) @name) @definition.enum
(type_definition type: (_ body: (_) @body) declarator: (_) @declarator) @definition.type
(type_definition declarator: (_) @declarator) @definition.type

((declaration (type_qualifier) @_qualifier declarator: (init_declarator declarator: [(identifier) (array_declarator)] value: (_) @value) @declarator) @definition.constant
  (#any-of? @_qualifier "const" "constexpr"))

; Variables are matched where they can be global, which spares the many locals.
(translation_unit (declaration declarator: (init_declarator value: (_) @value) @declarator) @definition.variable)
(declaration_list (declaration declarator: (init_declarator value: (_) @value) @declarator) @definition.variable)
(translation_unit (declaration declarator: [(identifier) (pointer_declarator) (array_declarator) (function_declarator)] @declarator) @definition.variable)

(field_declaration type: (_ body: (_) @body) declarator: (_) @declarator) @definition.field
(field_declaration declarator: (_) @declarator) @definition.field

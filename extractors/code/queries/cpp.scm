(class_specifier name: (_) @declarator body: (_) @body) @definition.class
(namespace_definition name: (_) @path body: (_) @body) @scope.module
(lambda_expression body: (_) @body) @scope.function
[(alias_declaration name: (_) @name) (concept_definition name: (_) @name)] @definition.type

(function_definition declarator: (_) @declarator [(field_initializer_list) (try_statement)] @body) @definition.function
; Defaulted, deleted and pure virtual functions have no body anywhere else.
(function_definition declarator: (_) @declarator !body) @definition.function
(declaration declarator: (init_declarator declarator: (reference_declarator (function_declarator))) @declarator) @definition.function
(field_declaration declarator: (_) @declarator default_value: (_)) @definition.function
(field_declaration declarator: (_) @declarator @declared) @definition.function
(declaration declarator: [(reference_declarator) (operator_cast)] @declarator @declared) @definition.function
(declaration declarator: (init_declarator declarator: (identifier) @name value: (lambda_expression body: (_) @body))) @definition.function

((field_declaration (storage_class_specifier) (type_qualifier) @_qualifier declarator: (_) @declarator default_value: (_) @value) @definition.constant
  (#any-of? @_qualifier "const" "constexpr"))
(field_declaration declarator: (_) @declarator default_value: (_) @value) @definition.field

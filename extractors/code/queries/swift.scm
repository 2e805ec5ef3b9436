(class_declaration declaration_kind: "extension" name: (_) @owner body: (_) @body) @scope.class
(class_declaration declaration_kind: "struct" name: (_) @name body: (_) @body) @definition.struct
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body) @definition.enum
(class_declaration declaration_kind: ["class" "actor"] name: (_) @name body: (_) @body) @definition.class
(protocol_declaration name: (_) @name body: (_) @body) @definition.interface
(typealias_declaration "typealias" . (type_identifier) @name) @definition.type
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @definition.type
(macro_declaration "macro" . (simple_identifier) @name) @definition.macro

(function_declaration
  name: [(simple_identifier) (custom_operator) (bang) "==" "!=" "<" ">" "<=" ">=" "+" "-" "*" "/" "%" "+=" "-=" "*=" "/="] @name
  body: (_) @body) @definition.function
(protocol_function_declaration name: [(simple_identifier) (custom_operator) "==" "<"] @name) @definition.method
(init_declaration "init" @name body: (_)? @body) @definition.constructor
(deinit_declaration "deinit" @name body: (_) @body) @definition.method
(subscript_declaration "subscript" @name (computed_property) @body) @definition.method

(source_file (property_declaration (value_binding_pattern "let") name: (pattern (simple_identifier) @name) @value) @definition.constant)
(source_file (property_declaration name: (pattern (simple_identifier) @name) @value) @definition.variable)
(class_body (property_declaration name: (pattern (simple_identifier) @name) (computed_property) @body) @definition.property)
(class_body (property_declaration name: (pattern (simple_identifier) @name) @value @stored) @definition.property)
(enum_class_body (property_declaration name: (pattern (simple_identifier) @name) (computed_property) @body) @definition.property)
(enum_class_body (property_declaration name: (pattern (simple_identifier) @name) @value @stored) @definition.property)
(protocol_property_declaration name: (pattern (simple_identifier) @name)) @definition.property
(enum_entry name: (simple_identifier) @name) @definition.constant

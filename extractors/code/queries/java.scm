(class_declaration name: (_) @name body: (_) @body) @definition.class
(record_declaration name: (_) @name body: (_) @body) @definition.class
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
[(interface_declaration name: (_) @name body: (_) @body)
 (annotation_type_declaration name: (_) @name body: (_) @body)] @definition.interface

(method_declaration name: (_) @name body: (_)? @body) @definition.method
(annotation_type_element_declaration name: (_) @name) @definition.method
[(constructor_declaration name: (_) @name body: (_) @body)
 (compact_constructor_declaration name: (_) @name body: (_) @body)] @definition.constructor

(field_declaration (modifiers "static" "final") declarator: (variable_declarator name: (_) @name value: (_)? @value)) @definition.constant
(field_declaration (modifiers "final" "static") declarator: (variable_declarator name: (_) @name value: (_)? @value)) @definition.constant
(constant_declaration declarator: (variable_declarator name: (_) @name value: (_) @value)) @definition.constant
(enum_constant name: (_) @name body: (_)? @body) @definition.constant

; An anonymous class has no name to qualify its fields.
(class_declaration (class_body (field_declaration declarator: (variable_declarator name: (_) @name value: (_)? @value)) @definition.field))
(record_declaration (class_body (field_declaration declarator: (variable_declarator name: (_) @name value: (_)? @value)) @definition.field))
(enum_body_declarations (field_declaration declarator: (variable_declarator name: (_) @name value: (_)? @value)) @definition.field)
(record_declaration parameters: (formal_parameters
  [(formal_parameter name: (_) @name) (spread_parameter (variable_declarator name: (_) @name))] @definition.field @parameter))

(abstract_class_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(type_alias_declaration name: (_) @name value: (_) @value) @definition.type
[(internal_module name: [(identifier) (nested_identifier)] @path body: (_) @body)
 (module name: [(identifier) (nested_identifier)] @path body: (_) @body)] @definition.module

; What a parameter must offer is part of a signature.
(formal_parameters (_ type: (type_annotation (object_type (method_signature name: (_) @ignore)))))
(function_signature name: (_) @name @declared) @definition.function
(class_body (method_signature name: (_) @name @declared) @definition.method)
[(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @definition.method
(type_alias_declaration value: (object_type (property_signature name: (_) @name type: (type_annotation (function_type))) @definition.method))
(interface_body (property_signature name: (_) @name type: (type_annotation (function_type))) @definition.method)

(public_field_definition
  name: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.method
(public_field_definition name: (_) @name type: (type_annotation (function_type)) !value) @definition.method
(public_field_definition "static" name: (_) @name value: (_) @value) @definition.variable

(variable_declarator
  name: (identifier) @name
  value: [(as_expression . (parenthesized_expression [(arrow_function body: (_) @body) (function_expression body: (_) @body)]))
          (satisfies_expression . (parenthesized_expression (arrow_function body: (_) @body)))]) @definition.function
(ambient_declaration
  [(lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant)
   (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable)])

(public_field_definition name: [(property_identifier) (private_property_identifier) (string)] @name value: (_)? @value) @definition.field
(required_parameter [(accessibility_modifier) "readonly"] @parameter pattern: (identifier) @name value: (_)? @value) @definition.field
(optional_parameter [(accessibility_modifier) "readonly"] @parameter pattern: (identifier) @name) @definition.field
(enum_body name: [(property_identifier) (string)] @name @definition.field)
(enum_assignment name: [(property_identifier) (string)] @name value: (_) @value) @definition.field
(interface_body (property_signature name: [(property_identifier) (string)] @name type: (_)? @value) @definition.field)
; A type literal has fields where it gives a shape, and not where it is a parameter's type or a condition.
(type_alias_declaration value: (object_type (property_signature name: [(property_identifier) (string)] @name type: (_)? @value) @definition.field))
(property_signature (type_annotation (object_type (property_signature name: [(property_identifier) (string)] @name type: (_)? @value) @definition.field)))
(union_type (object_type (property_signature name: [(property_identifier) (string)] @name type: (_)? @value) @definition.field))
(intersection_type (object_type (property_signature name: [(property_identifier) (string)] @name type: (_)? @value) @definition.field))
(array_type (object_type (property_signature name: [(property_identifier) (string)] @name type: (_)? @value) @definition.field))
(type_arguments . (object_type (property_signature name: [(property_identifier) (string)] @name type: (_)? @value) @definition.field) .)

(class_definition name: (_) @name body: (_)? @body) @definition.class
(object_definition name: (_) @name body: (_)? @body) @definition.class
(trait_definition name: (_) @name body: (_)? @body) @definition.trait
(enum_definition name: (_) @name body: (_)? @body) @definition.enum
(package_object name: (_) @name body: (_)? @body) @definition.module
(type_definition name: (_) @name type: (_)? @value) @definition.type
(given_definition name: (_) @name body: (_)? @body) @definition.constant

(instance_expression (template_body (function_definition name: (_) @name body: (_) @body) @definition.method))
(with_template_body (function_definition name: (_) @name body: (_) @body) @definition.method)
(function_definition name: (_) @name body: (_) @body) @definition.function
(function_declaration name: (_) @name) @definition.function

(compilation_unit (val_definition pattern: (identifier) @name value: (_) @value) @definition.constant)
(compilation_unit (var_definition pattern: (identifier) @name value: (_) @value) @definition.variable)
((template_body (val_definition pattern: (identifier) @name value: (_) @value) @definition.constant)
  (#match? @name "^[A-Z][A-Z0-9_]+$"))
; A value lends its name to the methods of its anonymous class.
(template_body (val_definition pattern: (identifier) @name value: (_) @body) @scope.function)
(instance_expression (template_body) @scope.function)

(template_body
  [(val_definition pattern: [(identifier) @name (identifiers (identifier) @name) (tuple_pattern (identifier) @name)] value: (_) @value)
   (var_definition pattern: [(identifier) @name (identifiers (identifier) @name)] value: (_) @value)
   (val_declaration name: (_) @name)
   (var_declaration name: (_) @name)] @definition.field)
(enum_body (val_definition pattern: (identifier) @name value: (_) @value) @definition.field)
(class_parameter ["val" "var"] @parameter name: (_) @name default_value: (_)? @value) @definition.field
((class_definition "case" (class_parameters (class_parameter name: (_) @name default_value: (_)? @value) @definition.field) @parameter)
  (#not-match? @parameter "^\\(\\s*(implicit|using)\\b"))
[(simple_enum_case name: (_) @name) (full_enum_case name: (_) @name)] @definition.field
(full_enum_case (class_parameters (class_parameter name: (_) @name default_value: (_)? @value) @definition.field))

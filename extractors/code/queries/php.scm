(namespace_definition name: (_) @path body: (_) @body) @scope.module
(namespace_definition name: (_) @path ";" @body @onward) @scope.module

(class_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(trait_declaration name: (_) @name body: (_) @body) @definition.trait
(enum_declaration name: (_) @name body: (_) @body) @definition.enum

(function_definition name: (_) @name body: (_) @body) @definition.function
(method_declaration name: (_) @name body: (_)? @body) @definition.method
(assignment_expression
  left: (variable_name (name) @name)
  right: [(anonymous_function body: (_) @body) (arrow_function body: (_) @body)]) @definition.function

(property_declaration (property_element name: (variable_name (name) @name) default_value: (_)? @value) @stored) @definition.property
(const_element . (name) @name "=" @value) @definition.constant
(enum_case name: (_) @name) @definition.constant
((function_call_expression function: (name) @_function arguments: (arguments . (argument [(string) (encapsed_string)] @name) . (argument) @value)) @definition.constant
  (#eq? @_function "define"))
(property_promotion_parameter name: [(variable_name (name) @name) (by_ref (variable_name (name) @name))] default_value: (_)? @value) @definition.field @parameter

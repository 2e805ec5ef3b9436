(field_definition
  property: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.method
(field_definition "static" property: (_) @name value: (_) @value) @definition.variable
(field_definition property: [(property_identifier) (private_property_identifier) (string)] @name value: (_)? @value) @definition.field

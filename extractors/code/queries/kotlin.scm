(class_declaration "interface" name: (_) @name (class_body)? @body) @definition.interface
(class_declaration name: (_) @name (enum_class_body) @body) @definition.enum
(class_declaration name: (_) @name (class_body)? @body) @definition.class
(object_declaration name: (_) @name (class_body)? @body) @definition.class
(companion_object name: (_) @name (class_body)? @body) @definition.class
(type_alias type: (_) @name) @definition.type

(function_declaration [(user_type) (nullable_type)] @owner . name: (_) @name (function_body)? @body) @definition.function
(function_declaration name: (_) @name (function_body)? @body) @definition.function
(secondary_constructor "constructor" @name (function_value_parameters) @last) @definition.constructor

((property_declaration (modifiers (property_modifier) @_modifier) (variable_declaration . (identifier) @name) @last "=" @value) @definition.constant
  (#eq? @_modifier "const"))
(source_file (property_declaration (variable_declaration . (identifier) @name) @value) @definition.variable)
(class_body (property_declaration (variable_declaration . (identifier) @name) @last [(getter) (setter)]) @definition.property)
(class_body (property_declaration (variable_declaration . (identifier) @name) @last @stored) @definition.property)
(enum_class_body (property_declaration (variable_declaration . (identifier) @name) @last) @definition.property)
(enum_entry (identifier) @name (class_body)? @body) @definition.constant
(class_parameter ["val" "var"] @parameter . (identifier) @name "="? @value) @definition.field

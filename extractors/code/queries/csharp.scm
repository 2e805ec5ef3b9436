(namespace_declaration name: (_) @path body: (_) @body) @scope.module
(file_scoped_namespace_declaration name: (_) @path ";" @body @onward) @scope.module

(class_declaration name: (_) @name body: (_)? @body) @definition.class
(record_declaration "struct" name: (_) @name body: (_)? @body) @definition.struct
(record_declaration name: (_) @name body: (_)? @body) @definition.class
(struct_declaration name: (_) @name body: (_)? @body) @definition.struct
(interface_declaration name: (_) @name body: (_)? @body) @definition.interface
(enum_declaration name: (_) @name body: (_)? @body) @definition.enum
(delegate_declaration name: (_) @name) @definition.type

((method_declaration (modifier) @declared name: (_) @name !body) @definition.method (#eq? @declared "partial"))
(method_declaration name: (_) @name body: (_)? @body) @definition.method
(local_function_statement name: (_) @name body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name (constructor_initializer) @body) @definition.constructor
(constructor_declaration name: (_) @name body: (_)? @body) @definition.constructor
[(destructor_declaration "~" @name parameters: (_) @until body: (_)? @body)
 (operator_declaration "operator" @name parameters: (_) @until body: (_)? @body)
 (conversion_operator_declaration "operator" @name parameters: (_) @until body: (_)? @body)] @definition.method

[(property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @body)
 (indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @body)
 (event_declaration name: (_) @name accessors: (_) @body)
 (event_field_declaration (variable_declaration (variable_declarator name: (_) @name)))] @definition.property

((field_declaration (modifier) @_modifier (variable_declaration (variable_declarator name: (_) @name "=" @value))) @definition.constant
  (#eq? @_modifier "const"))
((field_declaration (modifier) @_first (modifier) @_second (variable_declaration (variable_declarator name: (_) @name "="? @value))) @definition.constant
  (#eq? @_first "static") (#eq? @_second "readonly"))
(enum_member_declaration name: (_) @name value: (_)? @value) @definition.constant

(field_declaration (variable_declaration (variable_declarator name: (_) @name "="? @value))) @definition.field
(record_declaration (parameter_list (parameter name: (_) @name) @definition.field @parameter))

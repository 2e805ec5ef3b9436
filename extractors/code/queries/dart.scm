; To this grammar, a function's body is the sibling of its signature.

(class_definition name: (_) @name body: (_) @body) @definition.class
(class_definition (mixin_application_class . (identifier) @name)) @definition.class
(mixin_declaration (identifier) @name (class_body) @body) @definition.trait
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(extension_declaration name: (_) @name body: (_) @body) @definition.class
(extension_declaration !name class: (type_identifier) @owner body: (_) @body) @scope.class
(extension_type_declaration name: (_) @name body: (_) @body) @definition.class
(type_alias "typedef" . (type_identifier) @name "=" @value) @definition.type
(type_alias (type_identifier) @name . (type_parameters)? . (formal_parameter_list)) @definition.type

((method_signature [(getter_signature name: (_) @name) (setter_signature name: (_) @name)]) @definition.property . (comment)* . (function_body) @body)
((method_signature (function_signature name: (_) @name)) @definition.method . (comment)* . (function_body) @body)
((method_signature (operator_signature "operator" @name (formal_parameter_list) @until)) @definition.method . (comment)* . (function_body) @body)
((method_signature
  [(constructor_signature (identifier) @name . (formal_parameter_list) @last)
   (factory_constructor_signature (identifier) @name . (formal_parameter_list) @last)]) @definition.constructor . (comment)* . (function_body) @end)

(declaration [(getter_signature name: (_) @name) (setter_signature name: (_) @name)]) @definition.property
(declaration (function_signature name: (_) @name)) @definition.method
(declaration (operator_signature "operator" @name (formal_parameter_list) @until)) @definition.method
(declaration
  [(constructor_signature (identifier) @name . (formal_parameter_list) @last)
   (constant_constructor_signature (identifier) @name . (formal_parameter_list) @last)
   (factory_constructor_signature (identifier) @name . (formal_parameter_list) @last)
   (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list) @last)]) @definition.constructor

((function_signature name: (_) @name) @definition.function . (comment)* . (function_body) @body)
(program [(getter_signature name: (_) @name) (setter_signature name: (_) @name)] @definition.property . (comment)* . (function_body) @body)
(program [(function_signature name: (_) @name) (getter_signature name: (_) @name) (setter_signature name: (_) @name)] @definition.function)

(program (static_final_declaration_list (static_final_declaration . (identifier) @name "=" @value)) @definition.constant)
(program (initialized_identifier_list (initialized_identifier . (identifier) @name "="? @value)) @definition.variable)
(declaration (static_final_declaration_list (static_final_declaration . (identifier) @name "=" @value))) @definition.constant

(declaration (initialized_identifier_list (initialized_identifier . (identifier) @name "="? @value))) @definition.field
(declaration (identifier_list (identifier) @name)) @definition.field
(representation_declaration name: (_) @name @parameter) @definition.field
(enum_constant name: (_) @name) @definition.field

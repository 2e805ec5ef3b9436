(function_declaration name: (_) @name body: (_) @body) @definition.function
(function_declaration name: (_) @name @declared !body) @definition.function

(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name
  body: (_)? @body) @definition.method

(type_declaration "type" @keyword (type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @definition.struct)
(type_declaration "type" @keyword (type_spec name: (_) @name type: (interface_type "{" @body)) @definition.interface)
(type_declaration "type" @keyword [(type_spec name: (_) @name) (type_alias name: (_) @name)] @definition.type)
(type_spec type: (interface_type (method_elem name: (_) @name) @definition.method))

([(const_spec name: (identifier) @ignore) (var_spec name: (identifier) @ignore)] (#eq? @ignore "_"))
(var_spec_list (var_spec name: (identifier) @ignore) (#eq? @ignore "_"))

(var_declaration "var" @keyword
  (var_spec name: (identifier) @name value: (expression_list . (func_literal body: (_) @body) .)) @definition.function)
(const_declaration "const" @keyword (const_spec name: (identifier) @name value: (_)? @value) @definition.constant)
(var_declaration "var" @keyword (var_spec name: (identifier) @name value: (_)? @value) @definition.variable)
(var_declaration "var" @keyword (var_spec_list (var_spec name: (identifier) @name value: (_)? @value) @definition.variable))

((type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @name type: (_) @value) @definition.field)))
  (#not-eq? @name "_"))
; The fields of a field whose struct has no name.
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) type:
  [(struct_type (field_declaration_list (field_declaration name: (_) @name type: (_) @value) @definition.field))
   (_ (struct_type (field_declaration_list (field_declaration name: (_) @name type: (_) @value) @definition.field)))]))))

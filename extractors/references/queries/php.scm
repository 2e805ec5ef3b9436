(namespace_use_declaration) @import
(namespace_definition name: (_) @import @import.path @import.all)
(namespace_use_declaration (namespace_name) @import.prefix)
(namespace_use_clause . [(name) (qualified_name)] @import.path alias: (_) @import.alias)
(namespace_use_clause . [(name) (qualified_name)] @import.path)

(anonymous_class (base_clause (_) @scope.base) (declaration_list) @scope)
[(function_definition) (method_declaration) (anonymous_function) (arrow_function)] @scope
[(compound_statement) (colon_block) (case_statement) (default_statement)] @branch

[(function_definition name: (_) @symbol return_type: (_) @symbol.returns) (method_declaration name: (_) @symbol return_type: (_) @symbol.returns)]
; A trait comes before the base class, whose methods it replaces.
(_ name: (name) @symbol body: (_ (use_declaration [(name) (qualified_name)] @symbol.base)))
(_ name: (name) @symbol (base_clause (_) @symbol.base))
(_ name: (name) @symbol (class_interface_clause (_) @symbol.base))
(property_declaration type: (_) @symbol.returns (property_element name: (variable_name (name) @symbol)))
(property_promotion_parameter type: (_) @symbol.returns name: (variable_name (name) @symbol))

[(simple_parameter type: (_) @local.type name: (_) @local) (catch_clause type: (_) @local.type name: (_) @local)]
[(simple_parameter name: (_) @local) (variadic_parameter name: (_) @local) (list_literal (variable_name) @local)
 (foreach_statement "as" [(variable_name) @local (pair (variable_name) @local) (by_ref (variable_name) @local)])]
(assignment_expression left: (variable_name) @local right: (_) @local.value)
((assignment_expression left: (member_access_expression object: (_) @_this name: (name) @attribute) right: (_) @local.value) (#eq? @_this "$this"))

(function_call_expression function: (_) @call.function) @call
[(member_call_expression object: (_) @call.object name: (name) @call.function)
 (nullsafe_member_call_expression object: (_) @call.object name: (name) @call.function)
 (scoped_call_expression scope: (_) @call.object name: (name) @call.function)] @call
(object_creation_expression . [(name) (qualified_name)] @new.type) @new
((class_constant_access_expression (name) @ignore .) (#eq? @ignore "class"))
[(member_access_expression object: (_) @member.object name: (name) @member.name)
 (nullsafe_member_access_expression object: (_) @member.object name: (name) @member.name)
 (scoped_property_access_expression scope: (_) @member.object name: (variable_name (name) @member.name))
 (class_constant_access_expression . (_) @member.object (name) @member.name .)] @member
; A callable may be written as `[$this, 'name']`.
(array_creation_expression . (array_element_initializer . [(variable_name) (class_constant_access_expression)] .)
  . (array_element_initializer . (_ . (string_content) @member.name .) .) .)

((variable_name) @self (#eq? @self "$this"))
((relative_scope) @super (#eq? @super "parent"))
(relative_scope) @self.type
((name) @self.type (#any-of? @self.type "self" "static"))
[(parenthesized_expression (_) @same.value) (named_type (_) @same.value) (optional_type (_) @same.value) (clone_expression (_) @same.value)] @same
[(union_type) (type_list)] @either
(null) @literal.null
((primitive_type) @literal.null (#any-of? @literal.null "null" "false"))
(qualified_name) @path
[(qualified_name (name) @ignore) (namespace_name (name) @ignore) (variable_name (name) @ignore) (argument name: (_) @ignore)]
[(name) (variable_name)] @reference

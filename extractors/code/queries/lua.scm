(function_declaration name: (_) @path parameters: (_) @last) @definition.function
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @path .)
  (expression_list . value: (function_definition parameters: (_) @last))) @definition.function
(field name: [(identifier) (string)] @name value: (function_definition parameters: (_) @last)) @definition.method

; An import, or a short name for what is defined elsewhere.
((assignment_statement (variable_list name: (identifier) @ignore) (expression_list . value: (_) @_value))
  (#match? @_value "^require\\b"))
(variable_declaration
  (assignment_statement (variable_list name: (identifier) @ignore) (expression_list . value: [(identifier) (dot_index_expression)] .)))

(chunk (variable_declaration (assignment_statement (variable_list name: (identifier) @name) (expression_list) @value) @definition.variable))
(chunk (assignment_statement (variable_list name: [(identifier) (dot_index_expression)] @path) (expression_list) @value) @definition.variable)

; Tables lend their names to their functions.
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @path .)
  (expression_list . value: (table_constructor) @body)) @scope.module
(field . name: (identifier) @name value: (table_constructor) @body) @scope.module

((field name: (identifier) @name value: (_) @value) @definition.field
  (#not-match? @definition.field "^\\["))
; The keys of an argument, of a list's item and of a callback's table are not those of the variable around them.
(arguments (table_constructor) @scope.function)
(field !name value: (table_constructor) @scope.function)
((field value: (table_constructor) @scope.function) @_entry (#match? @_entry "^\\["))
(function_definition body: (_) @scope.function)

((assignment_statement (variable_list . name: (identifier) @import.alias .)
   (expression_list . value: (function_call name: (identifier) @_name arguments: (arguments . (string (string_content) @import.module) .)) .))
  (#eq? @_name "require"))
(chunk (return_statement (expression_list . (identifier) @export.value .)))
((chunk (return_statement (expression_list . (function_call name: (identifier) @_name arguments: (arguments . (identifier) @export.value)) .)))
  (#eq? @_name "setmetatable"))
(chunk (return_statement (expression_list . (table_constructor (field name: (identifier) @export.name value: (identifier) @export.value)) .)))

[(function_declaration) (function_definition) (block) (for_statement)] @scope
(block) @branch

(variable_declaration (assignment_statement (variable_list . name: (identifier) @local .) (expression_list . value: (_) @local.value .)))
(variable_declaration (assignment_statement (variable_list name: (identifier) @local)) @local.after)
[(variable_declaration (variable_list name: (identifier) @local)) (parameters name: (identifier) @local)
 (for_numeric_clause name: (identifier) @local)]
(for_generic_clause (variable_list name: (identifier) @local)) @local.after
(assignment_statement (variable_list . name: (identifier) @assigned .) (expression_list . value: (_) @local.value .))

((function_call name: (identifier) @_name arguments: (arguments . (string (string_content) @module.name) .)) @module (#eq? @_name "require"))
(function_call name: (_) @call.function) @call
[(dot_index_expression table: (_) @member.object field: (_) @member.name)
 (method_index_expression table: (_) @member.object method: (_) @member.name)] @member
((field name: (identifier) @ignore) @_field (#not-match? @_field "^\\["))

((identifier) @self (#eq? @self "self"))
(parenthesized_expression (_) @same.value) @same
(string) @literal.string
(identifier) @reference

(function_definition name: (_) @name body: (_) @body) @definition.function

(declaration_command "readonly" (variable_assignment name: (variable_name) @name value: (_)? @value) @definition.constant)
(program (variable_assignment name: (variable_name) @name value: (_)? @value) @definition.variable)
(program (declaration_command (variable_assignment name: (variable_name) @name value: (_)? @value) @definition.variable))

; Of a path such as `"$DIR/lib.sh"`, only the end is known.
((command name: (command_name) @_name . argument: [(word) @import.module (string (string_content) @import.module .) (concatenation (word) @import.module .)]) @import.all
  (#any-of? @_name "source" "." "\\."))

(function_definition) @scope
((declaration_command [(variable_name) @local (variable_assignment name: (variable_name) @local)]) @_declaration
  (#match? @_declaration "^(local|declare|typeset)\\s"))

(command name: (command_name (word) @call.function @reference)) @call
; An argument may name a function, as in `trap cleanup EXIT`.
((command argument: [(word) @member.name (string . (string_content) @member.name .) (raw_string) @member.name])
  (#match? @member.name "^'?[A-Za-z_][\\w:.-]*'?$"))
(variable_name) @reference

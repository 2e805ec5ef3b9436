; What JavaScript and TypeScript share.

[(import_statement) (export_statement (export_clause)) (export_statement source: (_))] @import
(import_statement (import_clause (identifier) @import.default) source: (_) @import.module)
(import_statement (import_clause (namespace_import (identifier) @import.alias)) source: (_) @import.module)
(import_statement (import_clause (named_imports (import_specifier name: (_) @import.name alias: (_)? @import.alias))) source: (_) @import.module)
(export_statement (export_clause (export_specifier name: (_) @import.name alias: (_)? @import.alias)) source: (_) @import.module) @export
(export_statement (namespace_export (identifier) @import.alias) source: (_) @import.module) @export
(export_statement "*" @import.all source: (_) @import.module)
(export_statement (export_clause (export_specifier name: (_) @export.value alias: (_) @export.name)) !source)
(export_statement (export_clause (export_specifier name: (_) @export.value @export.name !alias)) !source)
(export_statement "default" declaration: (_ name: (_) @export.value))
(export_statement "default" value: (identifier) @export.value) @import
(export_statement "default" value: [(new_expression) (call_expression) (object)] @export.value)

((variable_declarator
  name: [(identifier) @import.alias
         (object_pattern [(shorthand_property_identifier_pattern) @import.name (pair_pattern key: (_) @import.name value: (identifier) @import.alias)])]
  value: [(call_expression function: (_) @_loader arguments: (arguments . (string) @import.module))
          (await_expression (call_expression function: (_) @_loader arguments: (arguments . (string) @import.module)))]) @import
  (#any-of? @_loader "require" "import"))
((variable_declarator
  name: (identifier) @import.alias
  value: (member_expression
    object: (call_expression function: (_) @_loader arguments: (arguments . (string) @import.module))
    property: (_) @import.name)) @import
  (#eq? @_loader "require"))
((assignment_expression
  left: (member_expression) @_exports
  right: [(identifier) @export.value (new_expression) @export.value (call_expression) @export.value
          (function_expression name: (_) @export.value) (class name: (_) @export.value)
          (object (shorthand_property_identifier) @export.name @export.value)
          (object (pair key: (property_identifier) @export.name value: (identifier) @export.value))])
  (#eq? @_exports "module.exports"))
((assignment_expression left: (member_expression) @_exports right: (object) @export.value) (#eq? @_exports "module.exports"))
((assignment_expression left: (member_expression object: (_) @_exports property: (_) @export.name) right: (identifier) @export.value)
  (#any-of? @_exports "exports" "module.exports"))

[(function_declaration) (generator_function_declaration) (function_expression) (generator_function) (arrow_function)
 (method_definition) (statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
[(statement_block) (if_statement) (switch_case)] @branch

[(function_declaration name: (_) @symbol body: (statement_block (return_statement (_) @symbol.result)))
 (function_expression name: (_) @symbol body: (statement_block (return_statement (_) @symbol.result)))
 (method_definition name: (_) @symbol body: (statement_block (return_statement (_) @symbol.result)))
 (variable_declarator name: (_) @symbol value: (arrow_function body: [(statement_block (return_statement (_) @symbol.result)) (new_expression) @symbol.result (call_expression) @symbol.result]))]

(method_definition "static" @symbol.static name: (_) @symbol)

(variable_declarator name: (identifier) @local value: (_) @local.value)
(variable_declarator name: (identifier) @local !value) @local.value @literal.null
(variable_declarator
  name: (object_pattern [(shorthand_property_identifier_pattern) @local @local.member @member.name
                         (pair_pattern key: (property_identifier) @local.member @member.name value: (identifier) @local)])
  value: (_) @local.value @member.object)
(for_in_statement kind: _ left: (identifier) @local "of" right: (_) @local.item)
(for_in_statement kind: _ left: (identifier) @local)
(arguments (arrow_function parameter: (identifier) @local) @local.callback)
[(arrow_function parameter: (identifier) @local) (catch_clause parameter: (identifier) @local) (array_pattern (identifier) @local)
 (rest_pattern (identifier) @local) (pair_pattern value: (identifier) @local) (shorthand_property_identifier_pattern) @local]
(assignment_expression left: (identifier) @assigned right: (_) @local.value)
(assignment_expression left: (member_expression object: (this) property: (_) @attribute) right: (_) @local.value)

(call_expression function: (super) @new.type) @new
(call_expression function: (_) @call.function) @call
(new_expression constructor: (_) @new.type) @new
(member_expression object: (_) @member.object property: (_) @member.name) @member
(subscript_expression object: (_) @element.of) @element
(this) @self
(super) @super
[(parenthesized_expression (_) @same.value .) (await_expression (_) @same.value) (assignment_expression right: (_) @same.value)
 (augmented_assignment_expression right: (_) @same.value)] @same
(ternary_expression consequence: (_) @either.option alternative: (_) @either.option) @either
(binary_expression operator: ["||" "??"]) @either
(object (shorthand_property_identifier) @record.name @record.value) @record
(object (pair key: (property_identifier) @record.name value: [(identifier) (new_expression)] @record.value)) @record
(object [(method_definition name: (property_identifier) @record.name)
         (pair key: (property_identifier) @record.name value: [(arrow_function) (function_expression)])]) @record
(array . (_) @array.element) @array
(array) @literal.array
[(string) (template_string)] @literal.string
(regex) @literal.RegExp
[(null) (undefined)] @literal.null
[(identifier) (shorthand_property_identifier)] @reference

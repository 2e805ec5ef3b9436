(class name: (_) @path superclass: (_) @last) @definition.class
(class name: (_) @path @last) @definition.class
(module name: (_) @path @last) @definition.module

; As in `private def check`.
(call !receiver arguments: (argument_list . (method name: (_) @name parameters: (_) @last) .)) @definition.method
(call !receiver arguments: (argument_list . (method name: (_) @name @last) .)) @definition.method

; Every `def` is a method, even a module's.
(method name: (_) @name parameters: (_) @last) @definition.method
(method name: (_) @name @last) @definition.method
(singleton_method name: (_) @name parameters: (_) @last) @definition.method
(singleton_method name: (_) @name @last) @definition.method
(alias name: (_) @name) @definition.method

((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @definition.property
  (#any-of? @_macro "attr_reader" "attr_writer" "attr_accessor"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name) block: (_)? @body) @definition.method
  (#any-of? @_macro "define_method" "alias_method"))

((assignment left: (constant) @name right: (call receiver: (constant) @_factory block: (_)? @body)) @definition.class
  (#any-of? @_factory "Struct" "Class" "Data"))
(assignment left: (constant) @name right: (_) @value) @definition.constant

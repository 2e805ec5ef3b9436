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

((call !receiver method: (identifier) @_macro arguments: (argument_list [(simple_symbol) (string)] @name)) @definition.field
  (#match? @_macro "^(attr|[cm]?attr_(reader|writer|accessor)|class_attribute)$"))
; The attributes and associations of a Rails model.
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @definition.field
  (#any-of? @_macro "attribute" "belongs_to" "has_one" "has_many" "has_and_belongs_to_many"))
((assignment left: (constant) right: (call receiver: (constant) @_factory arguments: (argument_list (simple_symbol) @name @definition.field @parameter)))
  (#any-of? @_factory "Struct" "Data"))
(assignment left: (instance_variable) @name @assigned right: (_) @value) @definition.field

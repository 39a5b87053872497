; Shared by JavaScript, TypeScript and TSX.
[(import_statement) (export_statement source: (string))] @import
(call_expression function: (import)) @load
(call_expression function: (identifier) @_require (#eq? @_require "require")) @load

(call_expression function: [(identifier) (member_expression)] @call)
(new_expression constructor: [(identifier) (member_expression)] @call)
(decorator [(identifier) (member_expression)] @call)

[(primary_expression/identifier) (shorthand_property_identifier)] @reference
(member_expression object: (identifier)) @reference

[(variable_declarator) (catch_clause) (for_in_statement) (function_declaration)] @binding
(arrow_function parameter: (identifier)) @binding
(formal_parameters) @parameters
(assignment_expression left: (member_expression object: (this))) @field

(import_spec) @import

(call_expression function: [(identifier) (selector_expression)] @call)
(call_expression function: (index_expression operand: [(identifier) (selector_expression)] @call))

[(_expression/identifier) (_simple_type/type_identifier) (qualified_type)] @reference
(generic_type type: (type_identifier) @reference)
(selector_expression operand: (identifier)) @reference

[
  (parameter_declaration)
  (variadic_parameter_declaration)
  (type_parameter_declaration)
  (short_var_declaration)
  (range_clause)
  (receive_statement)
  (type_switch_statement)
] @binding
(statement_list (var_declaration [(var_spec) @binding (var_spec_list (var_spec) @binding)]))
(statement_list (const_declaration (const_spec) @binding))
(statement_list (type_declaration (type_spec) @binding))

; In `T{Name: value}` the key is a field, whatever else has that name.
(keyed_element key: (literal_element (identifier) @key))

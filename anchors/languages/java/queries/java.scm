[(method_invocation) (method_reference)] @call
(object_creation_expression) @creation
(field_access) @access
(type_identifier) @type
[(annotation) (marker_annotation)] @annotation

[
  (formal_parameter)
  (spread_parameter)
  (catch_formal_parameter)
  (local_variable_declaration)
  (enhanced_for_statement)
  (resource)
  (lambda_expression)
  (instanceof_expression)
  (type_pattern)
  (record_pattern_component)
] @binding

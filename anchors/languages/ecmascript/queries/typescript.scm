[(primary_type/type_identifier) (nested_type_identifier)] @reference
(generic_type name: (type_identifier) @reference)
(type_query (identifier) @reference)

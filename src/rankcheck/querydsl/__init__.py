"""Search bodies and mappings as data: placeholders, mustache, fields and clauses. Nothing here reads or sends."""

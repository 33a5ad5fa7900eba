version: "2"
sql:
  - engine: sqlite
    schema: migrations
    queries: queries.sql
    gen:
      go:
        package: db
        out: db
        omit_unused_structs: true
        emit_pointers_for_null_types: true
        overrides:
          - { column: accounts.admin, go_type: bool }
          - { column: invitations.admin, go_type: bool }

version: "2"
sql:
  - engine: sqlite
    schema: [../../../server/account/migrations, migrations]
    queries: queries.sql
    gen:
      go:
        package: db
        out: db
        omit_unused_structs: true
        overrides:
          - {column: lu_items.worn, go_type: bool}
          - {column: lu_items.bound, go_type: bool}
          - {column: lu_ties.best, go_type: bool}
          - {column: lu_letters.opened, go_type: bool}

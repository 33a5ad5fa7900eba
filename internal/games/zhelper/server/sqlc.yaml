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
        overrides:
          - column: zhelper_boards.locked
            go_type: bool
          - column: zhelper_boards.port
            go_type: int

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

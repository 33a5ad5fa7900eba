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
          - { column: "uo_characters.female", go_type: "bool" }
          - { column: "uo_characters.outfitted", go_type: "bool" }
          - { column: "uo_characters.dead", go_type: "bool" }
          - { column: "uo_characters.stranded", go_type: "bool" }
          - { column: "uo_items.fixed", go_type: "bool" }
          - { column: "uo_items.starting", go_type: "bool" }

-- For the generated dissectors: the run-time code is in parts that share their locals.
std = "min"
max_line_length = false
read_globals = {
	"Address", "ByteArray", "DESEGMENT_ONE_MORE_SEGMENT", "DissectorTable", "Int64", "Pref", "Proto", "ProtoExpert",
	"ProtoField", "Struct", "UInt64", "base", "bit", "expert", "ftypes",
}
self = false
-- A condition need not use its arguments and is negated as its schema has it. No game uses every helper.
ignore = { "212/v", "212/d", "581", "211/follow", "211/set_version" }

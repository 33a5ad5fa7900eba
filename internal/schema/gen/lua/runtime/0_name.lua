-- The protocol's name. Wireshark has thousands of protocols, and refuses a second of the same name.

-- Wireshark would not refuse these, but crash: they name its own preferences, or are words of its filters.
local reserved_names = [[ capture console extcap gui nameres print protocols statistics stream
	all and any bitand contains eq ge gt in le lt matches ne not or xor ]]

local function new_proto(name)
	assert(not reserved_names:find("%s" .. name .. "%s"))
	return Proto(name, name .. " (retrowire)")
end

local name_is_free, proto = pcall(new_proto, protocol_name)
if not name_is_free then
	protocol_name = protocol_name .. "_wire"
	proto = new_proto(protocol_name)
end

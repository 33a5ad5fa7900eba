-- The tree: decoded nodes become items of Wireshark's packet details.

proto.prefs.reveal = Pref.bool("Show secrets", false, "Whether the packet details show passwords and keys")

-- These names begin with an underscore, as none from a schema can.
local function own_path(name)
	return protocol_name .. "._" .. name
end

local function new_expert(name, text, group, severity)
	return ProtoExpert.new(own_path(name), text, expert.group[group], expert.severity[severity])
end

local experts = {
	malformed = new_expert("malformed", "Malformed message", "MALFORMED", "ERROR"),
	unread = new_expert("unread", "Bytes that cannot be read", "UNDECODED", "WARN"),
	checksum = new_expert("wrong_checksum", "Wrong checksum", "CHECKSUM", "ERROR"),
}
proto.experts = { experts.malformed, experts.unread, experts.checksum }

local message_field = { decl = { name = "message", doc = "The message's name." }, type = { kind = "text" } }
local sender_field = { decl = { name = "from", doc = "client or server." }, type = { kind = "text" } }
local state_field = { decl = { name = "state", doc = "The state in which it was sent." }, type = { kind = "text" } }
for _, field in ipairs({ message_field, sender_field, state_field }) do
	fields[own_path(field.decl.name)] = field
end

local unknown = {
	name = "Unknown", filter = own_path("unknown"), doc = "A message that the schema has no layout for.",
	headers = {}, body = unknown_body,
}
declare_message({ enums = {} }, unknown)

local function date(seconds)
	local last = 253402300799 -- The end of the year 9999.
	return seconds > 0 and seconds <= last and os.date("!%Y-%m-%d %H:%M:%S UTC", floor(seconds)) or nil
end

-- Each of these gives what stands beside a number that is not 0, or nil.
local displays = { time = date }

function displays.filetime(number)
	return date(number / 1e7 - 11644473600)
end

function displays.letters(_, value)
	return (Struct.fromhex(UInt64(value):tohex()):gsub("^%z+", ""):gsub("[^ -~]", "."))
end

-- spell names an enum's value as retrowire does: east|running.
local function spell(enum, value, t)
	local wide, flags = t.signed and Int64 or UInt64, ""
	local rest = wide(value)
	for _, flag in ipairs(enum.flags) do
		if rest:band(wide(flag[1])) == wide(flag[1]) then
			rest, flags = rest:bxor(wide(flag[1])), flags .. "|" .. flag[2]
		end
	end
	for _, member in ipairs(enum.values) do
		if wide(member[1]) == rest then
			return member[2] .. flags
		end
	end
	if flags ~= "" then
		return rest == wide(0) and not enum.values[1] and flags:sub(2) or tostring(rest) .. flags
	end
end

local function add_leaf(tree, field, node, range)
	local value, t = node.value, field.type
	if t.kind == "ipv4" then
		value = Address.ip(value)
	elseif t.kind == "int" and t.bits > 32 then
		value = (t.signed and Int64 or UInt64)(value)
	elseif field_type(t) == ftypes.BYTES then
		-- Wireshark takes the value's length from the range.
		local start = node.stop - node.stop % 8 - #value * 8
		local in_range = start >= 0 and not node.inflated
		range = in_range and slice(node.range, start, start + #value * 8) or new_source(value, field.decl.name)
	end
	local item = tree:add(field.handle, range, value)
	if field.enum then
		local name, number = spell(field.enum, value, t), tostring((t.signed and Int64 or UInt64)(value))
		item:set_text(("%s: %s"):format(field.decl.name, name and ("%s (%s)"):format(name, number) or number))
	end
	local display = displays[t.display]
	local beside = display and as_number(value) ~= 0 and display(as_number(value), value)
	if beside then
		item:append_text(" (" .. beside .. ")")
	end
	return item
end

local add_message

local function add_node(tree, path, node)
	local field, kind, name = fields[path], node.type.kind, node.decl.name
	local range = slice(node.range, node.start, node.stop or node.start)
	local masked = node.secret and not proto.prefs.reveal
	local item
	if node.absent then
		return tree:add(range, (name or field.decl.name) .. ": absent")
	elseif kind == "group" then
		item = add_message(tree:add(field.handle, range), node)
	elseif kind == "list" or kind == "struct" then
		item = kind == "struct" and tree:add(field.handle, range) or tree:add(range, ("%s: %d items"):format(field.decl.name, #node))
		for _, child in ipairs(node) do
			child.secret = child.secret or node.secret
			add_node(item, child.decl.name and path .. "." .. child.decl.name or path, child)
		end
	elseif node.value then
		item = add_leaf(tree, field, node, range)
	end
	if node.should_be and not node.reported then -- A header's field is added twice.
		item:add_proto_expert_info(experts.checksum, "Wrong checksum: it should be " .. node.should_be)
		node.reported = true
	end
	if item and masked then
		item:set_text(field.decl.name .. ": ***")
	end
	return item and node.unsent and item:set_generated() or item
end

function add_message(tree, root)
	local message = root.message or unknown
	local range = slice(root.range, root.start, root.stop or root.start)
	local item = tree:add(fields[message.filter].handle, range)
	for _, node in ipairs(root) do
		local own = message.filter .. "." .. node.decl.name
		local shown = fields[own] and not message.shadowed[node.decl] and add_node(item, own, node)
		-- A header's field also has its group's name, which finds it in all messages.
		local shared = node.group and add_node(item, node.group.filter .. "." .. node.decl.name, node)
		if shown and shared then
			shared:set_hidden()
		end
	end
	if root.problem then
		item:add_proto_expert_info(experts.malformed, root.problem)
	end
	return item
end

-- summarize adds to the Info column, which other calls for this frame share.
local function summarize(link, text)
	local columns = link.pinfo.cols
	columns.info:append(link.summarized and ", " .. text or text)
	link.summarized = true
end

-- title is a message's name, and for an unknown one also its tags.
local function title(root)
	if root.message or not root.tags then
		return (root.message or unknown).name
	end
	local tags = {}
	for i, tag in ipairs(root.tags) do
		local in_hex = type(tag.value) == "number" and tag.value >= 0
		tags[i] = tag.name .. " " .. (in_hex and ("0x%02x"):format(tag.value) or tostring(tag.value))
	end
	return ("%s (%s)"):format(unknown.name, table.concat(tags, ", "))
end

local function show_unread(link, range, why)
	link.tree:add(range, why):add_proto_expert_info(experts.unread, why)
	summarize(link, "[" .. why .. "]")
end

-- show decodes one whole, plain message of the protocol, and adds it to the tree.
local function show(link, range)
	local state = link.phase and state_at(link, range:raw(), 0)
	if state == "unreadable" then
		return show_unread(link, range, "the schema cannot read this connection from here on")
	end
	local root = decode(link.layout, link, range, state)
	local name = (root.message or unknown).name
	add_message(link.tree, root)
	link.tree:add(message_field.handle, range, name):set_hidden()
	link.tree:add(sender_field.handle, range, link.from):set_hidden()
	if state then
		link.tree:add(state_field.handle, range, state):set_hidden()
		move_on(link, root)
	end
	summarize(link, title(root) .. (root.problem and " [malformed]" or root.wrong_checksum and " [wrong checksum]" or ""))
	if root.value and game.observe and not link.pinfo.visited then
		game.observe(link, name, root.value)
	end
end

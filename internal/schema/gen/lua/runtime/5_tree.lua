-- The tree: decoded nodes become items of Wireshark's packet details.

local proto = Proto(protocol_name, protocol_name .. " (retrowire)")
proto.prefs.reveal = Pref.bool("Show secrets", false, "Whether the packet details show passwords and keys")

local experts = {
	malformed = ProtoExpert.new(protocol_name .. "._malformed", "Malformed message", expert.group.MALFORMED, expert.severity.ERROR),
	unread = ProtoExpert.new(protocol_name .. "._unread", "Bytes that cannot be read", expert.group.UNDECODED, expert.severity.WARN),
}
proto.experts = { experts.malformed, experts.unread }

-- These names begin with an underscore, as none from a schema can.
local message_path, sender_path, unknown_path = protocol_name .. "._message", protocol_name .. "._from", protocol_name .. "._unknown"
fields[message_path] = { decl = { name = "message", doc = "The message's name." }, type = { kind = "text" } }
fields[sender_path] = { decl = { name = "from", doc = "client or server." }, type = { kind = "text" } }
local unknown = { name = "Unknown", filter = unknown_path, doc = "A message that the schema has no layout for." }
fields[unknown_path] = { decl = unknown, type = { kind = "group" } }
fields[unknown_path .. ".data"] = { decl = unknown_body[1], type = unknown_body[1].type }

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
		range = start >= 0 and not node.decl.inflated and slice(node.range, start, start + #value * 8) or new_source(value, node.decl.name)
	end
	local item = tree:add(field.handle, range, value)
	if field.enum then
		local name, number = spell(field.enum, value, t), tostring((t.signed and Int64 or UInt64)(value))
		item:set_text(("%s: %s"):format(field.decl.name, name and ("%s (%s)"):format(name, number) or number))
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
		local shown = fields[own] and not (message.shadowed or {})[node.decl] and add_node(item, own, node)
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

-- show decodes one whole message of the protocol, and adds it to the tree.
local function show(link, range)
	local root = decode(link.layout, link, range)
	local name = (root.message or unknown).name
	add_message(link.tree, root)
	link.tree:add(fields[message_path].handle, range, name):set_hidden()
	link.tree:add(fields[sender_path].handle, range, link.from):set_hidden()
	summarize(link, title(root) .. (root.problem and " [malformed]" or ""))
	if root.value and game.observe and not link.pinfo.visited then
		game.observe(link, name, root.value)
	end
end

local function show_unread(link, range, why)
	link.tree:add(range, why):add_proto_expert_info(experts.unread, why)
	summarize(link, "[" .. why .. "]")
end

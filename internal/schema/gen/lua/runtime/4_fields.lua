-- Fields: each path through a layout gets a name for display filters, such as
-- uo.movement_rejection.x.

local fields = {}

local field_types = {
	bool = ftypes.BOOLEAN,
	ipv4 = ftypes.IPv4,
	text = ftypes.STRING,
	bytes = ftypes.BYTES,
	extern = ftypes.BYTES,
	struct = ftypes.NONE,
	group = ftypes.NONE,
}

local function field_type(t)
	if t.kind == "int" then
		return ftypes[(t.signed and "INT" or "UINT") .. (t.bits > 32 and 64 or math.ceil(t.bits / 8) * 8)]
	elseif t.kind == "float" then
		return t.bits == 32 and ftypes.FLOAT or ftypes.DOUBLE
	end
	return t.kind == "extern" and game.extern_types[t.name] or field_types[t.kind]
end

local function declare(layout, path, decl, t)
	while t.of do
		t = t.of
	end
	-- Branches may share a name for integers of two widths.
	if not fields[path] or (t.bits or 0) > (fields[path].type.bits or 0) then
		fields[path] = { decl = decl, type = t, enum = layout.enums[t.enum] }
	end
	return t
end

local function declare_all(layout, prefix, body)
	for _, statement in ipairs(body) do
		if statement.kind == "branch" then
			for _, arm in ipairs(statement) do
				declare_all(layout, prefix, arm.body)
			end
		elseif statement.type then
			local path = prefix .. "." .. statement.name
			local t = declare(layout, path, statement, statement.type)
			if t.kind == "struct" then
				declare_all(layout, path, layout.structs[t.name])
			end
		end
	end
end

-- unshadowed leaves out a header's tag or length whose name the message gives to a
-- field. That one is then known by its group's name alone.
local function unshadowed(message, header)
	local kept = {}
	message.shadowed = message.shadowed or {}
	for _, statement in ipairs(header) do
		local taken = statement.name and fields[message.filter .. "." .. statement.name]
		if taken and taken.decl.kind == "field" and statement.kind ~= "field" then
			message.shadowed[statement] = true
		else
			kept[#kept + 1] = statement
		end
	end
	return kept
end

local function declare_layout(layout)
	for _, group in pairs(layout.groups) do
		declare_all(layout, group.filter, group.body)
	end
	for _, message in pairs(layout.messages) do
		declare(layout, message.filter, message, { kind = "group" })
		declare_all(layout, message.filter, message.body)
		for _, name in ipairs(message.headers) do
			declare_all(layout, message.filter, unshadowed(message, layout.groups[name].body))
		end
	end
end

-- value_names lets a filter say direction == "east". Wireshark's tables hold
-- unsigned 32-bit numbers.
local function value_names(field)
	if field.enum and field.type.bits <= 32 and not field.type.signed and field.enum.values[1] then
		local names = {}
		for _, member in ipairs(field.enum.values) do
			names[member[1]] = names[member[1]] or member[2]
		end
		return names
	end
end

local function register_fields(proto)
	local all = {}
	for path, field in pairs(fields) do
		local t = field.type
		local display = t.kind == "int" and (field.decl.kind == "tag" and not t.signed and base.DEC_HEX or base.DEC) or base.NONE
		field.handle = ProtoField.new(field.decl.name, path, field_type(t), value_names(field), display, nil, field.decl.doc)
		all[#all + 1] = field.handle
	end
	proto.fields = all
end

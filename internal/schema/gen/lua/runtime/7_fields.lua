-- Fields: each path through a layout gets a name for display filters, such as
-- uo.movement_rejection.x.

local fields = {}

local field_types = {
	bool = ftypes.BOOLEAN,
	ipv4 = ftypes.IPv4,
	text = ftypes.STRING,
	uuid = ftypes.STRING,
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

-- each_named visits the ops of a layout that have names, those in frames and branches too.
local function each_named(ops, visit)
	for _, op in ipairs(ops) do
		if op.name then
			visit(op)
		end
		each_named(op.name and (op.body or {}) or op, visit)
	end
end

local function declare(layout, prefix, op)
	local path, t = prefix .. "." .. op.name, type_of(op)
	while t.kind == "list" do
		t = type_of(t)
	end
	-- Branches may share a name for integers of two widths.
	if not fields[path] or (t.bits or 0) > (fields[path].type.bits or 0) then
		fields[path] = { decl = op, type = t, enum = layout.enums[t.enum] }
	end
	each_named(t.kind == "struct" and layout.structs[t.name] or {}, function(inner)
		declare(layout, path, inner)
	end)
end

-- A header's tag or length whose name the message gives to a field is shadowed. It is then
-- known by its group's name alone.
local function declare_message(layout, message)
	fields[message.filter], message.shadowed = { decl = message, type = { kind = "group" } }, {}
	each_named(message.body, function(op)
		declare(layout, message.filter, op)
	end)
	for _, name in ipairs(message.headers) do
		each_named(layout.groups[name].body, function(op)
			local taken = fields[message.filter .. "." .. op.name]
			if taken and taken.decl.kind == "field" and op.kind ~= "field" then
				message.shadowed[op] = true
			else
				declare(layout, message.filter, op)
			end
		end)
	end
end

local function declare_layout(layout)
	for _, group in pairs(layout.groups) do
		group.filter = protocol_name .. "." .. group.filter
		each_named(group.body, function(op)
			declare(layout, group.filter, op)
		end)
	end
	for _, message in pairs(layout.messages) do
		message.filter = protocol_name .. "." .. message.filter
		declare_message(layout, message)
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

local function number_base(field)
	local t = field.type
	if t.kind ~= "int" then
		return base.NONE
	elseif t.display == "hex" then
		return base.HEX
	end
	return field.decl.kind == "select" and not t.signed and base.DEC_HEX or base.DEC
end

local function register_fields()
	local all = {}
	for path, field in pairs(fields) do
		local name, doc = field.decl.name, field.decl.doc
		field.handle = ProtoField.new(name, path, field_type(field.type), value_names(field), number_base(field), nil, doc)
		all[#all + 1] = field.handle
	end
	proto.fields = all
end

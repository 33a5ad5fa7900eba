-- Decoding: a message's bytes become a tree of nodes, by way of its layout.
-- A record is a struct or a message while it is being read.

local max_nesting = 8

-- game is what a built-in game adds to its schema.
local game = { externs = {}, extern_types = {} }

local Decoder = setmetatable({}, Reader)
Decoder.__index = Decoder

local statements, types = {}, {}

local function new_record(node)
	return { node = node, values = {}, lengths = {} }
end

-- version_key makes versions such as 7.0.9.0 and 4.0.11c comparable as text.
local function version_key(version)
	local parts = {}
	for digits, letter in version:lower():gmatch("(%d+)(%a?)") do
		parts[#parts + 1] = ("%010.0f"):format(tonumber(digits))
		parts[#parts + 1] = letter ~= "" and ("%010d"):format(letter:byte() - 96) or nil
	end
	return parts[1] and (table.concat(parts) .. ("0"):rep(40)):sub(1, 40)
end

-- at_least takes a client whose version is not known for the newest.
local function at_least(link, since)
	return not link.version or link.version >= version_key(since)
end

function Decoder:since(version)
	return at_least(self.link, version)
end

function Decoder:open(parent, decl)
	-- With every usual key from the start, the table never has to grow.
	local node = { decl = decl, type = decl.type, group = self.group, range = self.range, start = self.pos, stop = nil, value = nil }
	parent[#parent + 1], self.field = node, decl.name or self.field
	return node
end

function Decoder:close(node)
	node.stop = self.pos
	return node.value
end

function Decoder:number(record, statement)
	local node = self:open(record.node, statement)
	node.value = self:integer(statement.type)
	return self:close(node)
end

-- within confines read to the next bytes, and passes over what it leaves of them.
function Decoder:within(bytes, read)
	local outer, stop = self.stop, self.pos + bytes * 8
	self.stop = math.min(stop, outer)
	read()
	self.stop = outer
	self:skip(stop - self.pos)
end

-- run reads statements from an index on. A tag adds those of the member it selects.
function Decoder:run(record, body, index)
	while body[index] do
		local statement = body[index]
		index, self.group = index + 1, record.headers and record.headers[statement]
		statements[statement.kind](self, record, statement)
		if statement.frames then
			return self:within(record.lengths[statement.name], function()
				self:run(record, body, index)
			end)
		end
	end
end

local function extend(record, body, group)
	for _, statement in ipairs(body) do
		record.body[#record.body + 1], record.headers[statement] = statement, group
	end
end

function Decoder:enter(record, group)
	record.group = group
	extend(record, group.body, group)
end

-- message reads a message of a group into node. Given is its tag, if that is not
-- in the header.
function Decoder:message(node, group, given)
	local record = new_record(node)
	record.body, record.headers, record.given, node.is_message = {}, {}, given, true
	self:enter(record, self.layout.groups[group])
	self:run(record, record.body, 1)
	return record.values
end

local unknown_body = { { kind = "field", name = "data", type = { kind = "bytes", unit = 8 } } }

function statements.tag(d, record, statement)
	local start, group = d.pos, record.group
	local tag = record.given or d:number(record, statement)
	local tagged = group.members[type(tag) == "userdata" and tostring(tag) or ("%d"):format(tag)]
	local member = (tagged or group.otherwise or {})[d.link.from]
	if member and not tagged then
		d.pos, record.node[#record.node] = start, nil
	end
	if record.given and not member then
		fail("no layout for %s", tostring(tag))
	end
	record.given = nil
	record.node.tags = record.node.tags or {}
	table.insert(record.node.tags, { name = statement.name, value = tag })
	if not member then
		extend(record, unknown_body)
	elseif d.layout.groups[member] then
		d:enter(record, d.layout.groups[member])
	else
		record.node.message = d.layout.messages[member]
		extend(record, record.node.message.body)
	end
end

function statements.measure(d, record, statement)
	local value = d:number(record, statement)
	record.values[statement.name] = value
	if statement.scale then
		local length = (as_number(value) - statement.offset) / statement.scale
		if length < 0 or length % 1 ~= 0 then
			fail("a length of %s is impossible", tostring(value))
		end
		record.lengths[statement.name] = floor(math.min(length, power[31]))
	end
end

function statements.constant(d, record, statement)
	if d:number(record, statement) ~= statement.value and statement.type.bits <= 32 then
		fail("it should be %s", tostring(statement.value))
	end
end

function statements.pad(d, _, statement)
	d.field = "padding"
	d:skip(statement.up_to and math.min(statement.bits, d:left() - d:left() % 8) or statement.bits)
end

function statements.align(d)
	d:skip(math.min(-d.pos % 8, d:left()))
end

function statements.branch(d, record, statement)
	for _, arm in ipairs(statement) do
		if not arm.when or arm.when(record.values, d) then
			return d:run(record, arm.body, 1)
		end
	end
	if statement.on then
		d.field = statement.on
		fail("no layout for %s", tostring(record.values[statement.on]))
	end
end

-- A session's entries keep the frames that set them, since Wireshark comes back
-- to frames in any order.
local function history(d, record, lookup)
	local session, key = d.link.connection.session, ("%s %d"):format(lookup.table, record.values[lookup.key])
	session[key] = session[key] or {}
	return session[key]
end

function statements.remember(d, record, statement)
	if not d.link.pinfo.visited then
		table.insert(history(d, record, statement), { frame = d.link.pinfo.number, value = record.values[statement.value] })
	end
end

function Decoder:recall(record, lookup)
	local entries = history(self, record, lookup)
	for i = #entries, 1, -1 do
		if entries[i].frame <= self.link.pinfo.number then
			return entries[i].value
		end
	end
	return lookup.default
end

function Decoder:fill_in(node, default)
	node.unsent = true
	if type(default) ~= "table" then
		node.value = default
		return
	end
	for _, statement in ipairs(self.layout.structs[node.type.name]) do
		if statement.kind == "field" then
			local child = self:open(node, statement)
			self:fill_in(child, default[statement.name])
			self:close(child)
		end
	end
end

local function inflate(packed, limit)
	local source = new_source(packed, "Compressed")
	local known, uncompress = pcall(function()
		return source.uncompress_zlib -- Its name from Wireshark 4.4 on.
	end)
	local plain = (known and uncompress or source.uncompress)(source, "Inflated")
	if not plain or plain:len() == 0 then
		return packed:sub(-4) == "\0\0\0\1" and source:range(0, 0) or fail("the zlib stream is damaged")
	end
	return plain:len() <= limit and plain or fail("it inflates to more than %d bytes", limit)
end

function Decoder:inflated(record, node, field)
	local plain = inflate(self:bytes(record.lengths[field.packed] or floor(self:left() / 8)), field.inflated)
	local inner = setmetatable(new_reader(plain), Decoder)
	inner.layout, inner.link, inner.depth = self.layout, self.link, self.depth
	inner:sized(record, node, field)
end

function Decoder:sized(record, node, field)
	if not field.size then
		return self:value(record, node)
	end
	self:within(record.lengths[field.size], function()
		self:value(record, node)
	end)
end

function statements.field(d, record, field)
	local node = d:open(record.node, field)
	if field.secret then
		node.secret = field.secret(record.values, d)
	end
	if field.recall then
		d:fill_in(node, d:recall(record, field.recall))
	elseif field.omissible and d:left() < 8 then
		d:fill_in(node, 0)
	elseif field.default and d:bits(1) == 0 then
		d:fill_in(node, field.default)
	elseif field.inflated then
		d:inflated(record, node, field)
	else
		d:sized(record, node, field)
	end
	record.values[field.name] = d:close(node)
end

-- value reads what a node's type says. A struct's value is a table by name, and a
-- list's one by index.
function Decoder:value(record, node)
	node.value = types[node.type.kind](self, node.type, record, node)
end

types.int = Reader.integer

function types.bool(d, t)
	return math.min(d:bits(t.bits), 1)
end

function types.float(d, t)
	return (Struct.unpack((t.little and "<" or ">") .. (t.bits == 32 and "f" or "d"), d:bytes(floor(t.bits / 8))))
end

function types.ipv4(d, t)
	local bytes = d:bytes(4)
	return ("%d.%d.%d.%d"):format((t.little and bytes:reverse() or bytes):byte(1, 4))
end

function types.optional(d, t, record, node)
	node.type, node.absent = t.of, d:bits(1) == 0
	if not node.absent then
		d:value(record, node)
		return node.value
	end
end

function types.struct(d, t, record, node)
	local inner = new_record(node)
	inner.values = t.arguments and t.arguments(record.values, d) or inner.values
	d:run(inner, d.layout.structs[t.name], 1)
	return inner.values
end

function types.group(d, t, record, node)
	if d.depth == max_nesting then
		fail("messages nest more than %d deep", max_nesting)
	end
	d.depth = d.depth + 1
	local values = d:message(node, t.name, record.values[t.tag])
	d.depth = d.depth - 1
	return values
end

function types.extern(d, t)
	local start, pass = d.pos, game.externs[t.name] or fail("only Go code can tell how long %s is", t.name)
	local value = pass(d)
	if game.extern_types[t.name] then
		return value
	end
	local length = floor((d.pos - start) / 8)
	d.pos = start
	return d:bytes(length)
end

local function at_most(count, t)
	return count <= (t.max or count) and count or fail("%.0f, where the limit is %d", count, t.max)
end

-- count returns how many units or items follow, if that is told before them.
function Decoder:count(t, record)
	local count = t.fixed or t.prefix and as_number(self:integer(t.prefix)) or record.lengths[t.count]
	return count and at_most(count, t)
end

function Decoder:units(t, record)
	if not t.sentinel then
		return self:count(t, record) or at_most(floor(self:left() / t.unit), t)
	end
	local count, size = 0, #t.sentinel
	while (self:peek(count * size, size) or fail("cut short: its end is missing")) ~= t.sentinel do
		count = count + 1
	end
	return at_most(count, t)
end

function types.bytes(d, t, record)
	local bits = d:units(t, record) * t.unit
	local bytes, odd = d:bytes(floor(bits / 8)), bits % 8
	d:skip(#(t.sentinel or "") * 8)
	return odd == 0 and bytes or bytes .. string.char(d:bits(odd) * power[8 - odd])
end

function types.text(d, t, record)
	local bytes = types.bytes(d, t, record)
	return (to_utf8[t.encoding](bytes):match("^[^%z]*"))
end

function Decoder:more(t, count, read)
	if not t.sentinel then
		return count and read < count or not count and self:left() >= 8
	elseif t.or_end and self:left() < 8 then
		return false
	end
	return self:peek(0, #t.sentinel) ~= t.sentinel or not self:skip(#t.sentinel * 8)
end

function types.list(d, t, record, node)
	local values, count, item_decl = {}, d:count(t, record), { type = t.of }
	while d:more(t, count, #node) do
		at_most(#node + 1, t)
		local item = d:open(node, item_decl)
		d:value(record, item)
		values[#node] = d:close(item)
	end
	return values
end

-- decode reads one whole message. After a failure the node has a problem, and the
-- fields read up to there.
local function decode(layout, link, range)
	local d = setmetatable(new_reader(range), Decoder)
	d.layout, d.link, d.depth = layout, link, 0
	local root = { range = range, start = 0, stop = d.stop }
	local ok, result = pcall(d.message, d, root, layout.root)
	if ok then
		root.value = result
	elseif type(result) == "table" then
		root.problem = ("%s: %s"):format(d.field or "message", result.problem)
	else
		error(result, 0)
	end
	return root
end
